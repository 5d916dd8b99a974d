"""Thirty common ops on large inputs, as expressions that both runtimes evaluate."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import inputs

EXPRESSIONS = {
    "add": "x + y",
    "multiply, broadcast": "x * row",
    "exp": "tf.exp(x)",
    "log": "tf.math.log(positive)",
    "tanh": "tf.tanh(x)",
    "sigmoid": "tf.sigmoid(x)",
    "pow": "positive**y",
    "maximum": "tf.maximum(x, y)",
    "where": "tf.where(mask, x, y)",
    "cast": "tf.cast(x, tf.int32)",
    "reduce_sum, columns": "tf.reduce_sum(positive, 0)",
    "reduce_mean, rows": "tf.reduce_mean(x, 1)",
    "reduce_max": "tf.reduce_max(x, 1)",
    "reduce_logsumexp": "tf.reduce_logsumexp(x, 1)",
    "argmax": "tf.argmax(x, 1)",
    "cumsum": "tf.cumsum(positive, 1)",
    "top_k": "tf.math.top_k(x, 10).indices",
    "sort": "tf.sort(x[:256])",
    "unique": "tf.unique(many_ids).idx",
    "concat": "tf.concat([x, y], 1)",
    "pad": "tf.pad(x, [[1, 1], [2, 2]])",
    "transpose and add": "tf.transpose(x) + y",
    "gather": "tf.gather(x, ids)",
    "boolean_mask": "tf.boolean_mask(x, mask)",
    "one_hot": "tf.one_hot(ids, 2048)",
    "unsorted_segment_sum": "tf.math.unsorted_segment_sum(x, ids, 2048)",
    "einsum": "tf.einsum('bij,bkj->bik', stack, stack)",
    "solve": "tf.linalg.solve(matrix, matrix[:, :64] + 1)",
    "svd": "tf.linalg.svd(matrix)[0]",
    "stft": "tf.abs(tf.signal.stft(x, 256, 128))",
}


@functools.cache
def _names() -> dict[str, Any]:
    tf, x = sys.modules["tensorflow"], inputs.normal(2048, 2048)
    arrays = {
        "x": x,
        "y": inputs.normal(2048, 2048, seed=1),
        "positive": abs(x) + 1,
        "mask": x > 0,
        "row": x[0],
        "ids": np.random.RandomState(0).randint(0, 2048, 2048),
        "many_ids": np.random.RandomState(0).randint(0, 50_000, 1_000_000),
        "stack": inputs.normal(64, 128, 128) / 8,
        "matrix": inputs.normal(512, 512) / 64 + np.eye(512, dtype=np.float32),
    }
    return {"tf": tf} | {name: tf.constant(array) for name, array in arrays.items()}


def build(title: str) -> Callable[[], Any]:
    return eval(f"lambda: {EXPRESSIONS[title]}", _names())


def sample(result: Any) -> list[Any]:
    """About a thousand elements from all over a result, which is too large to send whole."""
    flat = result.numpy().reshape(-1)
    return flat[:: flat.size // 1000 | 1].tolist()
