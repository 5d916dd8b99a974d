"""What the case tables cannot hold: inputs on which TensorFlow itself fails, and Python's side."""

import numpy as np
import pytest

import tfnb as tf


def gradient(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x).numpy().tolist()


@pytest.mark.parametrize("dtype", [tf.int32, tf.int64])
def test_the_lowest_integer_over_minus_one_wraps_and_does_not_crash(dtype):
    lowest = tf.constant([dtype.min], dtype)
    assert tf.truncatediv(lowest, -1).numpy() == (lowest // -1).numpy() == dtype.min
    assert tf.truncatemod(lowest, -1).numpy() == (lowest % -1).numpy() == 0


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        (np.array([-1, 300, 2**63 - 1]), tf.uint64, [0, 300, 2**63 - 1]),
        (np.array([-1, 300]), tf.float64, [-1.0, 300.0]),
        (np.array([5, 2**64 - 1], "uint64"), tf.int8, [5, 127]),
        (np.array([-1e20, 1e20], "float32"), tf.uint64, [0, 2**64 - 2**40]),
        (np.array([1e300 + 1j]), tf.complex64, [float(tf.float32.max) + 1j]),
    ],
)
def test_saturate_cast_at_the_widest_limits(values, dtype, expected):
    assert tf.saturate_cast(values, dtype).numpy().tolist() == expected


def test_top_k_has_a_gradient_with_any_index_type():
    def best(x):
        return tf.math.top_k(x, 2, index_type=tf.int64).values

    assert gradient(best, tf.constant([1.0, 3.0, 2.0])) == [0, 1, 1]


def test_sorting_nothing_has_a_gradient():
    assert gradient(tf.sort, tf.zeros([2, 0])) == [[], []]


def test_einsum_without_an_arrow_keeps_the_broadcast_axes():
    x = np.arange(12.0).reshape(3, 2, 2)
    np.testing.assert_allclose(tf.einsum("...ij,...jk", x, x), x @ x)


def test_nothing_equals_none():
    assert None not in [tf.constant([1, 2]), tf.Variable([1, 2])]


def test_an_operand_that_cannot_be_converted_gets_its_turn():
    class Other:
        shape = ()

        def __radd__(self, left):
            return "added"

        def __rmatmul__(self, left):
            return "multiplied"

        def __gt__(self, left):
            return "compared"

    x = tf.ones([1, 1])
    assert (x + Other(), x @ Other(), x < Other()) == ("added", "multiplied", "compared")
