import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfnb as tf
from tests.autodiff.derivatives import listed, reverse


def test_trainable_variables_are_watched_when_they_are_read():
    used, unused, frozen = tf.Variable(2.0), tf.Variable(1.0), tf.Variable(3.0, trainable=False)
    constant = tf.constant(5.0)
    with tf.GradientTape() as tape:
        y = used * frozen * constant
    assert [v.ref() for v in tape.watched_variables()] == [used.ref()]
    assert listed(tape.gradient(y, [used, unused, frozen, constant])) == [15, None, None, None]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_watching_only_on_request(wrap):
    a, b = tf.Variable(2.0), tf.Variable(3.0, trainable=False)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch({"nested": [b]})
        y = wrap(lambda: a * b)()
    assert [v.ref() for v in tape.watched_variables()] == [b.ref()]
    assert listed(tape.gradient(y, [a, b])) == [None, 2]


def test_a_persistent_tape_answers_for_any_tensor_on_it():
    x = tf.Variable(3.0)
    with tf.GradientTape(persistent=True) as tape:
        y = x * x
        z = y * y
    assert listed([tape.gradient(z, [x, y, z]), tape.gradient(y, x)]) == [[108, 18, 1], 6]


def test_a_tape_can_be_opened_again():
    x, tape = tf.Variable(2.0), tf.GradientTape()
    with tape:
        y = x * x
    with tape:
        z = y * x
    assert float(tape.gradient(z, x)) == 12


def test_reset_forgets_ops_and_watches():
    v, x = tf.Variable(2.0), tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        early = v * v
        tape.reset()
        y = early * v * x
    assert listed(tape.gradient(y, [v, x])) == [12, None]


def test_stop_recording_stops_only_its_own_tape():
    x = tf.Variable(2.0)
    with tf.GradientTape() as outer, tf.GradientTape() as inner:
        with inner.stop_recording():
            square = x * x
        y = square * x
    assert listed([inner.gradient(y, x), outer.gradient(y, x)]) == [4, 12]


def test_output_gradients_weight_a_nest_of_targets():
    x = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        targets = {"square": x * x, "sum": tf.reduce_sum(x)}
    seeds = {"sum": tf.constant(100.0), "square": tf.constant([1.0, 10.0])}
    assert listed(tape.gradient(targets, {"x": (x, x)}, seeds)) == {"x": ([102, 140], [102, 140])}


def test_unconnected_sources_can_get_zeros():
    x, other = tf.Variable(1.0), tf.Variable([[1.0, 2.0]], dtype=tf.float64)
    with tf.GradientTape() as tape:
        y = x * 2
    _, zeros = tape.gradient(y, [x, other], unconnected_gradients=tf.UnconnectedGradients.ZERO)
    assert (zeros.dtype, listed(zeros)) == (tf.float64, [[0, 0]])


def test_composite_tensors_are_sources_and_targets():
    rows = tf.IndexedSlices(tf.constant([1.0, 3.0]), tf.constant([4, 0]), tf.constant([5]))
    with tf.GradientTape() as tape:
        tape.watch(rows)
        squares = tf.IndexedSlices(rows.values**2, rows.indices)
    gradient = tape.gradient(squares, rows)
    assert listed([gradient.values, gradient.indices]) == [[2, 6], [4, 0]]


def test_complex_gradients_are_conjugated():
    z = tf.constant(3 + 4j)
    assert complex(reverse(lambda z: z * z)(z).numpy()) == 6 - 8j
    assert complex(reverse(tf.abs)(z).numpy()) == pytest.approx(0.6 + 0.8j)


def test_tapes_nest_deeply():
    derivative = tf.sin
    for _ in range(9):
        derivative = reverse(derivative)
    assert float(derivative(tf.constant(0.5))) == pytest.approx(math.cos(0.5))


def test_a_tape_does_not_see_other_threads():
    x = tf.Variable(3.0)
    with tf.GradientTape() as tape, ThreadPoolExecutor(1) as pool:
        y = pool.submit(lambda: x * x).result() * x
    assert float(tape.gradient(y, x)) == 9


def test_threads_record_side_by_side():
    x, together = tf.Variable(2.0), threading.Barrier(2, timeout=30)

    def slope_of_power(power):
        with tf.GradientTape() as tape:
            together.wait()
            y = x**power
            together.wait()
        return float(tape.gradient(y, x))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(slope_of_power, [2, 3])) == [4, 12]


def test_look_ups_are_summed_sparsely_and_update_their_rows():
    table = tf.Variable(tf.ones([1000, 2]))
    with tf.GradientTape() as tape:
        y = tf.gather(table, [7, 7]) + 3 * tf.nn.embedding_lookup(table, tf.constant([9], tf.int64))
    gradient = tape.gradient(y, table)
    assert isinstance(gradient, tf.IndexedSlices)
    assert sorted(listed(gradient.indices)) == [7, 7, 9]
    table.scatter_sub(gradient)
    assert listed(table[7:10, 0]) == [-1, 1, -5]


def test_one_dense_use_makes_the_sum_dense():
    table = tf.Variable([1.0, 2.0])
    gradient = reverse(lambda t: tf.gather(t, [1]) + tf.reduce_sum(t))(table)
    assert isinstance(gradient, tf.Tensor)
    assert listed(gradient) == [1, 2]
