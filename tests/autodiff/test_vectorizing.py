import numpy as np
import pytest

import tfnb as tf
from tests.autodiff.derivatives import jacobian, listed, reverse
from tfnb._src.control.vectorizing import Batch


@pytest.fixture
def looped(monkeypatch):
    """The types of the nodes that have gone through their rows one at a time."""
    found, row_by_row = set(), Batch._row_by_row

    def noting(batch, step, values):
        found.add(step.node.type)
        return row_by_row(batch, step, values)

    monkeypatch.setattr(Batch, "_row_by_row", noting)
    return found


def network(x):
    image = tf.reshape(x, [1, -1, 2, 1])
    features = tf.nn.relu(tf.nn.conv2d(image, tf.ones([2, 2, 1, 2]), 1, "SAME"))
    rows = tf.reshape(tf.nn.max_pool2d(features, 2, 1, "SAME"), [-1, 4])
    return tf.nn.softmax(tf.gather(rows @ tf.eye(4, 3), [0, 1, 0]))[:, 1:]


@tf.function
def branching(x):
    return tf.cond(x[0] > 0, lambda: tf.sin(x) * x[::-1], lambda: x)


@tf.function
def looping(x):
    for _ in tf.range(3):
        x = tf.sin(x) * tf.reduce_sum(x)
    return x


@pytest.mark.parametrize("f", [network, branching, looping, reverse(branching)])
@pytest.mark.parametrize("shape", ["eager", [4], [None]])
def test_a_jacobian_loops_over_nothing_and_agrees_with_a_loop(f, shape, looped):
    x, whole = tf.constant([0.1, 0.4, -0.2, 0.3]), jacobian(f)
    if shape != "eager":
        whole = tf.function(whole, input_signature=[tf.TensorSpec(shape)])
    result = whole(x)
    assert looped == set()
    np.testing.assert_allclose(result, jacobian(f, experimental_use_pfor=False)(x), 1e-4, 1e-6)


@pytest.mark.parametrize("shared", [True, False])
def test_each_row_gathers_by_its_own_coordinates(shared, looped):
    x, coordinates = tf.reshape(tf.range(12.0), [2, 3, 2]), tf.constant([[[0], [0]], [[2], [1]]])

    def gradient(row):
        return reverse(lambda a: tf.gather_nd(a, row[1]) ** 2)(x[0] if shared else row[0])

    at_once = tf.vectorized_map(gradient, (x, coordinates))
    assert looped == set()
    assert listed(at_once) == listed([gradient(row) for row in zip(x, coordinates, strict=True)])


def doubled_until_large(a):
    while tf.reduce_sum(a) < 5:
        a = a * 2
    return a * a


def squared_if_positive(a):
    if a[0] > 0:
        a = a * a
    return a


def cubes_of_positives(a):
    return tf.reduce_sum(tf.boolean_mask(a, a > 0) ** 3)


@pytest.mark.parametrize("f", [doubled_until_large, squared_if_positive, cubes_of_positives])
def test_rows_that_go_different_ways(f):
    x = tf.constant([[1.0, 2.0], [-1.0, 1.5], [4.0, 3.0]])

    def at_once(x):
        return tf.vectorized_map(f, x, warn=False)

    def in_turn(x):
        return tf.map_fn(f, x)

    assert listed([at_once(x), reverse(at_once)(x)]) == listed([in_turn(x), reverse(in_turn)(x)])


def test_each_row_draws_its_own_random_numbers():
    draws = tf.vectorized_map(lambda _: tf.random.normal([]), tf.zeros(20))
    assert len(set(listed(draws))) == 20
