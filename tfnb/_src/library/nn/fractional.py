"""Pooling that shrinks by a ratio that is not whole, with windows of two sizes in random order."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library import arrays, math
from tfnb._src.library.debugging.assertions import assert_positive
from tfnb._src.library.nn.sizes import axis_sizes, check_shapes, refusal
from tfnb._src.library.random.sampling import uniform
from tfnb._src.library.random.stateless import stateless_uniform


class Pooled(NamedTuple):
    """The result, and the edges of the windows along each axis."""

    output: Tensor
    row_pooling_sequence: Tensor
    col_pooling_sequence: Tensor


def _edges(size: Any, count: Any, draws: Tensor, is_even: bool) -> Tensor:
    """From 0 to `size` in `count` steps that differ by at most 1."""
    if is_even:  # evenly spaced from a random start, and rounded down
        start = math.cast(draws[0] * math.cast(count, draws.dtype), dtypes.int32) % count
        return (math.range(count + 1) * size + start) // count
    is_longer = math.argsort(draws) < size % count
    return arrays.pad(math.cumsum(size // count + math.cast(is_longer, dtypes.int32)), [[1, 0]])


def _pool(
    value: Any,
    ratios: Any,
    is_even: bool,
    overlapping: bool,
    seed: int,
    is_max: bool,
    name: str | None,
) -> Pooled:
    ratios = list(ratios) if isinstance(ratios, (list, tuple)) else [ratios]
    ratios = [1, *ratios * (2 // len(ratios)), 1] if len(ratios) in (1, 2) else ratios
    if len(ratios) != 4 or (ratios[0], ratios[3]) != (1, 1) or min(ratios) < 1:
        raise ValueError(f"`pooling_ratio` must be [1, rows, columns, 1], none below 1: {ratios}.")
    value = convert_to_tensor(value)
    check_shapes(value=(value, [None] * 4))
    if value.dtype not in dtypes.REAL:
        raise refusal(f"`value` must be of floats or integers, not {value.dtype.name}.")
    value = arrays.ensure_shape(value, [None] * 4)
    sequences, counts = [], []
    for axis, size in zip((1, 2), axis_sizes(value, 4)[1:3], strict=True):
        count = math.cast(math.cast(size, dtypes.float32) / ratios[axis], dtypes.int32)
        count = int(np.float32(size) / np.float32(ratios[axis])) if isinstance(size, int) else count
        assert_positive(count, "`pooling_ratio` cannot exceed the size of the images.")
        draws = stateless_uniform([count], [seed, axis]) if seed else uniform([count])
        edges = _edges(size, count, draws, is_even)
        edges.set_shape([count + 1 if isinstance(count, int) else None])
        ends = math.minimum(edges[1:] + int(overlapping), size)[:, None]
        places = edges[:-1, None] + math.range(size // count + 2)
        # A short window is filled up with its last pixel, which for a sum is then masked.
        windows = arrays.gather(value, math.minimum(places, ends - 1), axis=axis)
        trailing = (..., *[None] * (3 - axis))
        if is_max:
            value = math.reduce_max(windows, axis + 1)
        else:
            value = math.reduce_sum(arrays.where((places < ends)[trailing], windows, 0), axis + 1)
        sequences.append(math.cast(edges, dtypes.int64))
        counts.append((ends[:, 0] - edges[:-1])[trailing])
    if not is_max:
        divide = math.truncatediv if value.dtype.is_integer else math.divide
        value = divide(value, math.cast(counts[0] * counts[1], value.dtype))
    return Pooled(arrays.identity(value, name=name), *sequences)


@overloadable
def fractional_max_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Pooled:
    """The largest value of each window. With a seed, every call has the same windows.

    `pseudo_random` spreads the longer windows evenly. With `overlapping`, neighbours share an edge.

    >>> tf.nn.fractional_max_pool(tf.ones([1, 9, 6, 3]), 1.5).output.shape
    TensorShape([1, 6, 4, 3])
    """
    return _pool(value, pooling_ratio, pseudo_random, overlapping, seed, True, name)


@overloadable
def fractional_avg_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Pooled:
    """`fractional_max_pool`, with the mean of each window."""
    return _pool(value, pooling_ratio, pseudo_random, overlapping, seed, False, name)
