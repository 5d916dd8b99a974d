"""Normalising, dropping out and looking up embeddings."""

from __future__ import annotations

import numbers
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Operand, Tensor
from tfnb._src.library.arrays.gathering import gather
from tfnb._src.library.math.casting import cast
from tfnb._src.library.math.clipping import clip_by_norm
from tfnb._src.library.random.sampling import uniform
from tfnb._src.library.random.seeds import seeded
from tfnb._src.ops.arithmetic import AddV2
from tfnb._src.ops.creation import OnesLike
from tfnb._src.ops.identity import StopGradient
from tfnb._src.ops.joining import ConcatV2
from tfnb._src.ops.measuring import Shape, rank_of, shape_of
from tfnb._src.ops.powers import Rsqrt, SquaredDifference
from tfnb._src.ops.random import RandomUniform
from tfnb._src.ops.ranges import Range
from tfnb._src.ops.reductions import Mean
from tfnb._src.ops.reshaping import Reshape
from tfnb._src.ops.selecting import Maximum, Minimum, SelectV2
from tfnb._src.ops.summing import Sum, all_axes


@overloadable
def moments(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along some axes. `shift` could not change them, and is unused.

    >>> [float(moment) for moment in tf.nn.moments([1.0, 5.0], axes=[0])]
    [3.0, 4.0]
    """
    x, name = convert_to_tensor(x), name or "moments"
    precise = cast(x, dtypes.float32) if x.dtype is dtypes.float16 else x
    axes = all_axes(x) if axes is None else axes
    mean = Mean(precise, axes, keep_dims=True, name=f"{name}/mean")
    # Deviations add up to 0, so the first derivative loses nothing by skipping the mean.
    squares = SquaredDifference(precise, StopGradient(mean))
    variance = Mean(squares, axes, keep_dims=bool(keepdims), name=f"{name}/variance")
    return cast(mean if keepdims else Sum(mean, axes), x.dtype), cast(variance, x.dtype)


@overloadable
def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Tensor:
    """`(x - mean) / sqrt(variance + variance_epsilon) * scale + offset`; those two may be None.

    >>> tf.nn.batch_normalization([1.0, 5.0], 3.0, 4.0, None, None, 0.0).numpy()
    array([-1.,  1.], dtype=float32)
    """
    x = convert_to_tensor(x)
    # The statistics are small, so they are combined first, and `x` takes only two steps.
    factor = Rsqrt(variance + variance_epsilon)
    if scale is not None:
        factor = factor * scale
    shift = -(factor * mean) if offset is None else offset - factor * mean
    return AddV2(x * cast(factor, x.dtype), cast(shift, x.dtype), name=name or "batchnorm")


@overloadable
def dropout(
    x: Any, rate: Any, noise_shape: Any = None, seed: int | None = None, name: str | None = None
) -> Tensor:
    """Zeroes each element with the chance `rate`, and scales up the rest to keep the mean.

    The choices have the shape `noise_shape`, so along an axis of size 1 they are shared.

    >>> sorted(set(tf.nn.dropout(tf.ones(100), 0.5).numpy().tolist()))
    [0.0, 2.0]
    """
    x, name = convert_to_tensor(x), name or "dropout"
    is_number = isinstance(rate, numbers.Real)
    if not (0 <= rate < 1 if is_number else isinstance(rate, Operand)):
        raise ValueError(f"`rate` must be a scalar tensor or a number in [0, 1), not {rate!r}.")
    if not x.dtype.is_floating:
        raise ValueError(f"Dropout scales its input, which must be floats, not {x.dtype.name}.")
    if is_number and rate == 0:
        seeded(RandomUniform, seed, x.dtype)  # later draws are the same whatever the rate
        return x
    if is_number:
        rate = float(rate)
        scaled = x * (1 / (1 - rate))
    else:
        rate = convert_to_tensor(rate, x.dtype)
        rate.shape.assert_has_rank(0)
        scaled = x / (1 - rate)
    draws = uniform(_noise_shape(x, noise_shape), dtype=x.dtype, seed=seed)
    result = SelectV2(draws >= rate, scaled, 0, name=name)
    if not executing_eagerly():
        result.set_shape(x.shape)
    return result


def _noise_shape(x: Tensor, given: Any) -> Any:
    if given is None:
        return shape_of(x)
    if isinstance(given, Operand) or all(size is not None for size in given):
        return given
    if x.shape.rank not in (None, len(given)):
        raise ValueError(f"To use None, `noise_shape` needs a size for each axis of {x.shape}.")
    own = shape_of(x)
    return [own[axis] if size is None else size for axis, size in enumerate(given)]


@overloadable
def embedding_lookup(
    params: Any, ids: Any, max_norm: Any = None, name: str | None = None
) -> Tensor:
    """The rows of a table that `ids` names. The table's gradient holds only those rows.

    A list of tables stands for their concatenation. Rows longer than `max_norm` are shortened.

    >>> tf.nn.embedding_lookup(tf.constant([[1, 2], [3, 4]]), [1]).numpy()
    array([[3, 4]], dtype=int32)
    """
    tables = list(params) if isinstance(params, (list, tuple)) else [params]
    if params is None or not tables:
        raise ValueError("`params` must be a table, or a list of at least one.")
    ids = convert_to_tensor(ids)
    rows = _gather_from_shards(tables, ids, name or "embedding_lookup")
    if max_norm is None:
        return rows
    first, rank = rank_of(ids), rank_of(rows)
    is_static = isinstance(first, int) and isinstance(rank, int)
    axes = list(range(first, rank)) if is_static else Range(first, rank, 1)
    return clip_by_norm(rows, max_norm, axes)


def _gather_from_shards(tables: list[Any], ids: Tensor, name: str) -> Tensor:
    """Looks in every shard and keeps the right answers, so that no table is ever copied."""
    first, *rest = tables
    if not rest:
        return gather(first, ids, name=name)
    sizes = Shape(first, out_type=ids.dtype)
    own = gather(first, Minimum(ids, sizes[0] - 1), name=name)
    others = _gather_from_shards(rest, Maximum(ids - sizes[0], 0), name)
    each_row = ConcatV2([Shape(ids, out_type=ids.dtype), OnesLike(sizes[1:])], 0)
    rows = SelectV2(Reshape(ids < sizes[0], each_row), own, others)
    rows.set_shape(own.shape)
    return rows
