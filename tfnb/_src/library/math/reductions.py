"""Reductions along axes."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.summing import Sum, all_axes


def _reduce(op: OpDef, x: Any, axis: Any, keepdims: bool, name: str | None) -> Tensor:
    x = convert_to_tensor(x)
    result = op(x, all_axes(x) if axis is None else axis, keep_dims=bool(keepdims), name=name)
    if axis is None and not keepdims and x.shape.rank is None:
        result.set_shape([])
    return result


@overloadable
def reduce_sum(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The sum along some axes, or of everything.

    >>> tf.reduce_sum([[1, 2], [3, 4]], axis=0).numpy()
    array([4, 6], dtype=int32)
    """
    return _reduce(Sum, input_tensor, axis, keepdims, name)
