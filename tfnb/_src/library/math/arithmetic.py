"""Adding, subtracting, multiplying and dividing."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops import arithmetic as ops


@overloadable
def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x + y`, with broadcasting. Strings are joined.

    >>> tf.add([1, 2], 10).numpy()
    array([11, 12], dtype=int32)
    """
    x = convert_to_tensor(x)
    y = convert_to_tensor(y, dtype_hint=x.dtype)
    return (ops.Add if x.dtype is dtypes.string else ops.AddV2)(x, y, name=name or "Add")


@overloadable
def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x - y`, with broadcasting.

    >>> tf.subtract([1, 2], 10).numpy()
    array([-9, -8], dtype=int32)
    """
    return ops.Sub(x, y, name=name)


@overloadable
def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x * y`, element by element, with broadcasting.

    >>> tf.multiply([1, 2], 10).numpy()
    array([10, 20], dtype=int32)
    """
    return ops.Mul(x, y, name=name)
