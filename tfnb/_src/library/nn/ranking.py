"""The largest or smallest few along any axis, and the nearest sorted sequence."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfnb._src.base import dtypes
from tfnb._src.base.shapes import positive_axis
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import transpose
from tfnb._src.library.math import cast
from tfnb._src.library.math.sorting import top_k
from tfnb._src.ops.isotonic import IsotonicRegression


class Extremes(NamedTuple):
    values: Tensor
    indices: Tensor


def _swapped(x: Tensor, axis: int) -> Tensor:
    """With an axis and the last one changed round."""
    if axis == -1:
        return x
    order = list(range(len(x.shape)))
    axis = positive_axis(axis, len(order))
    order[axis], order[-1] = order[-1], order[axis]
    return transpose(x, order)


@overloadable
def approx_max_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Extremes:
    """The `k` largest along an axis. They are exact, so the other settings are only hints.

    >>> tf.nn.approx_max_k([1.0, 5.0, 3.0], 2).indices.numpy()
    array([1, 2], dtype=int32)
    """
    best = top_k(_swapped(convert_to_tensor(operand), reduction_dimension), k, name=name)
    return Extremes(*[_swapped(each, reduction_dimension) for each in best])


@overloadable
def approx_min_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> Extremes:
    """The `k` smallest along an axis, as for `approx_max_k`."""
    values, indices = approx_max_k(-convert_to_tensor(operand), k, reduction_dimension, name=name)
    return Extremes(-values, indices)


@overloadable
def isotonic_regression(
    inputs: Any, decreasing: bool = True, axis: int = -1
) -> tuple[Tensor, Tensor]:
    """The nearest sequence that never rises (or never falls), and the number of each level run.

    >>> tf.nn.isotonic_regression([3.0, 1.0, 2.0])[0].numpy()
    array([3. , 1.5, 1.5], dtype=float32)
    """
    x = convert_to_tensor(inputs)
    if not x.dtype.is_floating:
        x = cast(x, dtypes.float32 if x.dtype in (dtypes.int8, dtypes.int16) else dtypes.float64)
    fitted, runs = IsotonicRegression(_swapped(x if decreasing else -x, axis), output_dtype=x.dtype)
    return _swapped(fitted if decreasing else -fitted, axis), _swapped(runs, axis)
