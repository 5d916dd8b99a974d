"""Sizes that cannot be: each is refused at once, in TensorFlow's classes of error."""

import functools

import pytest

import tfnb as tf

HUGE = 2**40
NAMES = {
    "tf": tf,
    "HUGE": HUGE,
    "v": tf.ones([4]),
    "wide": tf.broadcast_to(1.0, [2**20, 2**20]),
    "deep": functools.reduce(lambda inner, _: [inner], range(5000), 1),
}


@pytest.mark.parametrize(
    "source",
    [
        "tf.zeros([HUGE])",
        "tf.eye(2**20)",
        "tf.range(HUGE)",
        "wide + 1",
        "wide.numpy()",
        "tf.math.bincount(tf.constant([HUGE]))",
        "tf.math.special.bessel_j0(wide)",
        "tf.function(lambda: tf.zeros([2**20, 2**20]) + 1)()",
    ],
)
def test_what_cannot_fit_exhausts_resources(source):
    with pytest.raises(tf.errors.ResourceExhaustedError):
        eval(source, NAMES)


@pytest.mark.parametrize(
    "source",
    [
        "tf.zeros([HUGE, HUGE])",
        "tf.broadcast_to(1.0, [HUGE, HUGE])",
        "tf.reshape(tf.zeros([0]), [HUGE, HUGE, 0])",
        "tf.range(0.0, 1e30)",
        "tf.size(wide)",
        "tf.eye(HUGE)",
        "tf.repeat(v, HUGE)",
        "tf.linspace(0.0, 1.0, HUGE)",
        "tf.signal.rfft(v, [HUGE])",
        "tf.signal.hann_window(HUGE)",
    ],
)
def test_a_size_that_overflows_is_refused(source):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"can be counted|int32"):
        eval(source, NAMES)


@pytest.mark.parametrize(
    "source", ["tf.constant(deep)", "tf.zeros(deep)", "tf.reduce_sum(v, deep)", "v + deep"]
)
def test_a_list_nested_too_deep_is_refused(source):
    with pytest.raises(ValueError, match="nested more than 64"):
        eval(source, NAMES)
