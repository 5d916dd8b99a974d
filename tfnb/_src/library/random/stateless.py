"""Random tensors that depend only on `seed`, a pair of integers."""

from __future__ import annotations

import enum
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.random.arguments import (
    dtype_among,
    float_dtype,
    integer_bounds,
    scaled,
    spread,
)
from tfnb._src.ops import stateless_random as ops


class Algorithm(enum.Enum):
    """The generators that TensorFlow names. Here, as on its CPU, only Philox runs."""

    PHILOX = ops.PHILOX
    THREEFRY = ops.THREEFRY
    AUTO_SELECT = ops.AUTO_SELECT


def _start(seed: Any, alg: Any) -> tuple[Tensor, Tensor, int]:
    """The key, counter and algorithm number that the ops take."""
    if isinstance(alg, str):
        by_name = {each.name.lower().replace("_", ""): each for each in Algorithm}
        alg = by_name.get(alg.strip().lower().replace("_", "").replace("-", ""), alg)
    try:
        number = Algorithm(alg).value
    except ValueError:
        raise ValueError(f"`alg` must be 'philox' or 'auto_select', not {alg!r}.") from None
    if isinstance(seed, SymbolicTensor):
        seed.shape.assert_is_compatible_with([2])
    key, counter = ops.StatelessRandomGetKeyCounter(seed)
    return key, counter, number


def _draw(op: OpDef, shape: Any, seed: Any, alg: Any, dtype: Any, scope: str) -> Tensor:
    return op(shape, *_start(seed, alg), dtype=dtype, name=f"{scope}/{op.name}")


@overloadable
def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Numbers spread evenly over [minval, maxval). With both None, any integer of the dtype.

    >>> tf.random.stateless_uniform([2], seed=[1, 2]).numpy()
    array([0.8440604 , 0.19204533], dtype=float32)
    """
    dtype = dtype_among(dtype, dtypes.FLOATING | ops.WORD_SIZED)
    name = name or "stateless_random_uniform"
    if dtype.is_floating:
        fractions = _draw(ops.StatelessRandomUniformV2, shape, seed, alg, dtype, name)
        return spread(fractions, minval, maxval, name)
    if minval is None and maxval is None:
        return _draw(ops.StatelessRandomUniformFullIntV2, shape, seed, alg, dtype, name)
    if dtype.is_unsigned:
        raise ValueError(f"For dtype {dtype.name}, `minval` and `maxval` must both be None.")
    bounds = integer_bounds(minval, maxval, dtype)
    return ops.StatelessRandomUniformIntV2(shape, *_start(seed, alg), *bounds, name=name)


@overloadable
def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Numbers from a normal distribution.

    >>> tf.random.stateless_normal([2], seed=[1, 2]).numpy().round(3)
    array([0.544, 0.207], dtype=float32)
    """
    name = name or "stateless_random_normal"
    samples = _draw(ops.StatelessRandomNormalV2, shape, seed, alg, float_dtype(dtype), name)
    return scaled(samples, stddev, mean, name)


@overloadable
def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Numbers from a normal distribution, leaving out those more than two deviations away.

    >>> tf.random.stateless_truncated_normal([2], seed=[1, 2]).numpy().round(3)
    array([0.544, 0.207], dtype=float32)
    """
    name = name or "stateless_truncated_normal"
    samples = _draw(ops.StatelessTruncatedNormalV2, shape, seed, alg, float_dtype(dtype), name)
    return scaled(samples, stddev, mean, name)


@overloadable
def stateless_shuffle(
    value: Any, seed: Any, alg: Any = "auto_select", name: str | None = None
) -> Tensor:
    """The slices along the first axis, in a random order.

    >>> tf.random.experimental.stateless_shuffle([1, 2, 3, 4], seed=[1, 2]).numpy()
    array([1, 4, 3, 2], dtype=int32)
    """
    return ops.StatelessShuffle(value, *_start(seed, alg), name=name or "stateless_shuffle")


@overloadable
def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """For each row of `logits`, class numbers drawn with the probabilities `softmax(logits)`.

    >>> tf.random.stateless_categorical([[0.0, 0.0]], 5, seed=[1, 2]).numpy()
    array([[1, 1, 0, 1, 1]])
    """
    dtype = dtype_among(dtype or dtypes.int64, dtypes.INDEX)
    name = name or "stateless_categorical"
    return ops.StatelessMultinomial(logits, num_samples, seed, output_dtype=dtype, name=name)
