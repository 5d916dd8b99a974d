"""Queued ops: what waits, what a failure spoils, and how it ends."""

import _thread
import threading

import pytest

import tfnb as tf

INVALID = tf.errors.InvalidArgumentError


def test_an_op_returns_before_it_has_run_and_a_read_waits():
    gate = threading.Event()

    def slow(x):
        assert gate.wait(30)
        return x

    x = tf.ones([2, 3])
    with tf.experimental.async_scope():
        held = tf.function(tf.numpy_function)(slow, [x], tf.float32)
        product = tf.matmul(x, x, transpose_b=True)
        assert product.shape == [2, 2]
        gate.set()
        assert float(tf.reduce_sum(held)) == 6
    assert tf.config.experimental.get_synchronous_execution()
    assert float(product[0, 0]) == 3


def test_a_failure_poisons_what_depends_on_it_and_names_its_line():
    with tf.experimental.async_scope():
        bad = tf.gather([1.0], [5])
        spoiled, sound = bad * 2, tf.ones(1) * 2
        assert sound.numpy() == [2]
        with pytest.raises(INVALID, match=r"(?s)asynchronously.*bad = tf\.gather"):
            spoiled.numpy()
        with pytest.raises(INVALID):
            tf.runtime.async_wait()
        tf.runtime.async_wait()
    with pytest.raises(INVALID):
        bad + 1


def test_a_failure_that_nobody_read_surfaces_at_the_end_of_the_scope():
    with pytest.raises(INVALID, match="Incompatible shapes"), tf.experimental.async_scope():
        tf.ones(2) + tf.ones(3)
    assert tf.config.experimental.get_synchronous_execution()


def test_state_stands_still_from_a_failure_until_it_is_cleared():
    steps = tf.Variable(0)

    @tf.function
    def step():
        tf.debugging.assert_less(steps, 3)
        steps.assign_add(1)

    with tf.experimental.async_scope():
        with pytest.raises(INVALID):
            while True:
                step()
        tf.experimental.async_clear_error()
        steps.assign_add(10)
    assert int(steps) == 13


def test_the_stop_button_ends_a_queued_endless_loop():
    @tf.function
    def spin(x):
        while x > 0:
            x = x + 0.0
        return x

    spin(tf.constant(0.0))
    with pytest.raises(KeyboardInterrupt), tf.experimental.async_scope():
        endless = spin(tf.constant(1.0))
        threading.Timer(0.05, _thread.interrupt_main).start()
        endless.numpy()
    with pytest.raises(tf.errors.CancelledError):
        endless.numpy()
    assert float(spin(tf.constant(-1.0))) == -1
