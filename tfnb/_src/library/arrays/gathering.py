"""Picking elements and slices by their indices."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.inference import known_value
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops import segments as _segments
from tfnb._src.ops.gathering import GatherV2


@overloadable
def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """The slices of `params` along an axis that `indices` names.

    The first `batch_dims` axes of the two correspond, so that each item has its own indices.
    Indices are always checked on the CPU, whatever `validate_indices` says, and none may be
    negative. On a GPU a bad one gives zeros.

    >>> tf.gather([[1, 2], [3, 4]], [1, 0], batch_dims=1).numpy()
    array([2, 3], dtype=int32)
    """
    axis = batch_dims if axis is None else axis
    if hasattr(params, "sparse_read") and known_value(axis) == 0 and not batch_dims:
        return params.sparse_read(indices, name=name)
    return GatherV2(params, indices, axis, batch_dims=batch_dims, name=name)
