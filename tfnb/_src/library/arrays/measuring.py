"""Asking about a tensor's shape."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.measuring import Rank, Shape, Size


@overloadable
def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The size of each axis, as a tensor. It has the sizes that `.shape` lacks in a trace.

    >>> tf.shape([[1, 2, 3]]).numpy()
    array([1, 3], dtype=int32)
    """
    return Shape(input, out_type=out_type or dtypes.int32, name=name)


@overloadable
def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The number of elements, as a tensor.

    >>> int(tf.size([[1, 2, 3], [4, 5, 6]]))
    6
    """
    return Size(input, out_type=out_type or dtypes.int32, name=name)


@overloadable
def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of axes, as a tensor.

    >>> int(tf.rank([[1, 2, 3]]))
    2
    """
    return Rank(input, name=name)
