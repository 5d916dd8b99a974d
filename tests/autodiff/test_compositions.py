"""Every way to take a derivative, inside and around every other, against calculus."""

import itertools

import numpy as np
import pytest

import tfnb as tf
from tests.autodiff.derivatives import forward, jacobian, listed, reverse


def plain(x):
    return (x * x) * (x * x)


@tf.function
def branching(x):
    if x > 0:
        return plain(x)
    return x


@tf.function
def looping(x):
    while x < 10:
        x = x * x
    return x


@tf.custom_gradient
def custom(x):
    return tf.stop_gradient(plain(x)), lambda upstream: 4 * x**3 * upstream


def mapped(x):
    return tf.reduce_mean(tf.vectorized_map(lambda a: a * a * x * x, tf.stack([x, x])))


def folded(x):
    return tf.foldl(tf.multiply, tf.fill([4], x))


FOURTH_POWERS = [plain, branching, looping, custom, mapped, folded, tf.recompute_grad(plain)]
MODES = [reverse, forward, jacobian]


@pytest.mark.parametrize("f", FOURTH_POWERS, ids=lambda f: f.__name__)
@pytest.mark.parametrize(("outer", "inner"), list(itertools.product(MODES, MODES)))
def test_second_derivatives(f, outer, inner):
    x = tf.constant(2.0)
    assert float(outer(inner(f))(x)) == 48
    assert float(outer(tf.function(inner(f)))(x)) == 48
    assert float(tf.function(outer(inner(f)))(x)) == 48


def test_accumulators_nest_deeply():
    assert float(forward(forward(forward(forward(plain))))(tf.constant(2.0))) == 24


def test_only_an_outer_accumulator_sees_the_work_of_the_other():
    x = tf.constant(3.0)
    with (
        tf.autodiff.ForwardAccumulator(x, 1.0) as outer,
        tf.autodiff.ForwardAccumulator(x, 10.0) as inner,
    ):
        y = x * x * x
    assert listed([outer.jvp(inner.jvp(y)), inner.jvp(outer.jvp(y))]) == [180, None]


def test_tangents_of_a_nest_of_variables_and_tensors():
    v, x = tf.Variable([1.0, 2.0]), tf.constant(3.0)
    tangents = {"v": tf.constant([1.0, 0.0]), "x": 10.0}
    with tf.autodiff.ForwardAccumulator({"v": v, "x": x}, tangents) as acc:
        results = [v * x, tf.gather(v, [0, 0]), tf.floor(v)]
    assert listed(acc.jvp(results)) == [[13, 20], [1, 1], None]
    assert listed(acc.jvp(results[2], tf.UnconnectedGradients.ZERO)) == [0, 0]


def test_a_hessian_from_vectorised_products():
    x = tf.constant([1.0, 2.0])

    def product(direction):
        with tf.autodiff.ForwardAccumulator(x, direction) as accumulator:
            gradient = reverse(lambda x: x[0] ** 2 * x[1] ** 3)(x)
        return accumulator.jvp(gradient)

    np.testing.assert_allclose(tf.vectorized_map(product, tf.eye(2)), [[16, 24], [24, 12]])
