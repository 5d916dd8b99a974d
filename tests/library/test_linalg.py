"""What the case tables cannot hold, because TensorFlow has no answer or a less exact one."""

import numpy as np
import pytest
import scipy.linalg

import tfnb as tf


@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-5), ("float64", 1e-13)])
def test_expm_is_exact_to_rounding(dtype, error):
    stack = np.random.RandomState(0).randn(3, 4, 4) * np.array([0.01, 1, 4])[:, None, None]
    expected = scipy.linalg.expm(stack)
    scale = abs(expected).max((1, 2), keepdims=True)
    for expm in (tf.linalg.expm, tf.function(tf.linalg.expm)):
        np.testing.assert_allclose(expm(stack.astype(dtype)) / scale, expected / scale, atol=error)


@pytest.mark.parametrize(
    "function",
    [lambda x: abs(tf.signal.rfft(x, [3])), lambda x: tf.signal.irfft(tf.complex(x, x * x), [3])],
)
def test_a_transform_that_cuts_its_input_has_a_true_gradient(function):
    exact, estimate = tf.test.compute_gradient(function, [np.array([0.3, -1.2, 0.8, 2.0, 0.5])])
    np.testing.assert_allclose(exact[0], estimate[0], atol=1e-5)


def test_one_bad_matrix_does_not_spoil_its_stack():
    values = tf.linalg.svd([[[np.nan]], [[-2.0]]], compute_uv=False)
    np.testing.assert_array_equal(values, [[np.nan], [2.0]])


def test_an_operator_follows_its_variable():
    diagonal = tf.Variable([1.0, 2.0])
    operator = tf.linalg.LinearOperatorDiag(diagonal)
    diagonal.assign([3.0, 4.0])
    assert operator.trainable_variables[0] is diagonal
    assert operator.parameters["diag"] is diagonal
    np.testing.assert_array_equal(tf.matmul([[1.0, 1.0]], operator), [[3.0, 4.0]])


def test_a_subclass_needs_only_a_shape_and_a_product():
    class Doubling(tf.linalg.LinearOperator):
        def _shape(self):
            return tf.TensorShape([2, 2])

        def _matmul(self, x, adjoint=False, adjoint_arg=False):
            return 2 * x

    operator = Doubling(tf.float32)
    assert float(operator.determinant()) == 4
    np.testing.assert_array_equal(operator.solvevec([2.0, 6.0]), [1.0, 3.0])
