"""Adding and removing the axes of ragged tensors."""

from __future__ import annotations

from typing import Any

from tfnb._src.library import arrays
from tfnb._src.values.index_math import require
from tfnb._src.values.ragged import rows
from tfnb._src.values.ragged.tensor import axis_in


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Any:
    return rows.with_new_axis(input, axis_in(input, axis, extra=1))


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Any:
    if axis is None:
        raise ValueError("Squeezing a ragged tensor needs `axis`.")
    given = axis if isinstance(axis, (list, tuple)) else [axis]
    for each in sorted({axis_in(input, each) for each in given}, reverse=True):
        input = _without_axis(input, each)
    return input


def _without_axis(x: Any, axis: int) -> Any:
    if not rows.is_ragged(x):
        return arrays.squeeze(x, [axis])
    if axis > 1:
        return x.with_values(_without_axis(x.values, axis - 1))
    require(x.row_lengths(axis) == 1, "Cannot squeeze an axis whose size is not 1")
    return x.values


def size(input: Any, out_type: Any = None, name: str | None = None) -> Any:
    return arrays.size(input.flat_values, out_type)


def rank(input: Any, name: str | None = None) -> Any:
    return input.ragged_rank + arrays.rank(input.flat_values)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
    name: str | None = None,
) -> Any:
    if axis is not None:
        axis = (axis_in(indices, axis, extra=1) if axis < 0 else axis) - indices.ragged_rank
        if axis <= 0:
            raise ValueError("The new axis must come after the ragged ones.")
    hot = arrays.one_hot(indices.flat_values, depth, on_value, off_value, axis, dtype)
    return indices.with_flat_values(hot)
