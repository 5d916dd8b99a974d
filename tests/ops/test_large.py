"""The quick ways for large tensors give what the plain ones do."""

import numpy as np
import pytest

import tfnb as tf

X = np.random.RandomState(0).randn(2048, 1024).astype("float32")
X[::7, 5], X[::9, 3], X[1, :2] = np.nan, -np.inf, -0.0


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda x: tf.where(x < 0.5, x, -x), lambda x: np.where(x < 0.5, x, -x)),
        (lambda x: tf.where(x > 0, x, 2.0), lambda x: np.where(x > 0, x, 2)),
        (lambda x: tf.argmax(x, 1), lambda x: np.nanargmax(x, 1)),
        (lambda x: tf.argmin(x[:, 6:], -1), lambda x: np.argmin(x[:, 6:], -1)),
        (lambda x: tf.concat([x, x[:3]], 0), lambda x: np.concatenate([x, x[:3]])),
        (tf.transpose, np.transpose),
        (tf.tanh, np.tanh),
    ],
)
def test_large_inputs(ours, theirs):
    np.testing.assert_allclose(ours(tf.constant(X)), theirs(X), rtol=1e-6)


@pytest.mark.parametrize("spread", [1, 10**6])
def test_unique_with_close_and_with_scattered_ids(spread):
    values, places = tf.unique(tf.constant([3, -1, 3, 0, -1]) * spread)
    assert (values // spread).numpy().tolist() == [3, -1, 0]
    assert places.numpy().tolist() == [0, 1, 0, 2, 1]
