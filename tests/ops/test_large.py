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
        (lambda x: tf.tanh(x[:999, 1::2]), lambda x: np.tanh(x[:999, 1::2])),
        (lambda x: tf.where(x > 0, x > 1, x < -1), lambda x: abs(x) > 1),
        (lambda x: tf.reduce_all(tf.math.is_finite(x), 0), lambda x: np.isfinite(x).all(0)),
        (
            lambda x: tf.reduce_any(tf.math.is_nan(x), 1, True),
            lambda x: np.isnan(x).any(1)[:, None],
        ),
        (tf.math.is_inf, np.isinf),
        (lambda x: tf.math.divide_no_nan(1.0, x), lambda x: 1 / np.where(x == 0, np.inf, x)),
        (lambda x: tf.math.divide_no_nan(1.0, x[2:]), lambda x: 1 / x[2:]),
    ],
)
def test_large_inputs(ours, theirs):
    np.testing.assert_allclose(ours(tf.constant(X)), theirs(X), rtol=1e-6)


@pytest.mark.parametrize("spread", [1, 10**6])
def test_unique_with_close_and_with_scattered_ids(spread):
    values, places = tf.unique(tf.constant([3, -1, 3, 0, -1]) * spread)
    assert (values // spread).numpy().tolist() == [3, -1, 0]
    assert places.numpy().tolist() == [0, 1, 0, 2, 1]


@pytest.mark.parametrize(
    "pattern", [r"[!-/\[\]\\^]", "[^a-z]+", r"\W", r"\s+", r"[\p{Lu}\d]", "[é]", "[^]a]", "[]-a]"]
)
@pytest.mark.parametrize("everywhere", [True, False])
def test_a_class_of_characters_replaces_as_it_does_in_a_group(pattern, everywhere):
    texts = [bytes(range(128)), "Héllo,  [wor^ld]\v!", "", "ab]a"]
    quick = tf.strings.regex_replace(texts, pattern, "_", everywhere)
    plain = tf.strings.regex_replace(texts, f"(?:{pattern})", "_", everywhere)
    assert quick.numpy().tolist() == plain.numpy().tolist()
