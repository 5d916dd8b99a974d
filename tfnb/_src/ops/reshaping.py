"""Giving the same elements another shape."""

import math
from typing import Annotated, Any

import torch

from tfnb._src.base.dtypes import DATA, INDEX
from tfnb._src.base.shapes import UNKNOWN, TensorShape
from tfnb._src.core.gradient_rule import Shape
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, T
from tfnb._src.core.tensor import Tensor

Tshape = Annotated[torch.Tensor, "Tshape"]


@op(T=DATA, Tshape=INDEX, moves_data=True)
def Reshape(tensor: T, shape: Host[Tshape]) -> T:
    """The same elements in the same order, in a new shape. One size may be -1."""
    return tensor.reshape(shape)


@Reshape.shape
def _(tensor: TensorShape, shape: Any) -> Any:
    if shape is None:
        return UNKNOWN
    sizes = shape if isinstance(shape, list) else [shape]
    if sizes.count(-1) > 1 or any(isinstance(s, list) or (s or 0) < -1 for s in sizes):
        raise ValueError(f"The shape {sizes} must be sizes, of which one at most is -1")
    count = tensor.num_elements()
    free = sizes.count(-1) + sizes.count(None)
    fixed = math.prod(size for size in sizes if size not in (-1, None))
    if count is not None and (count % fixed if free and fixed else not free and count != fixed):
        raise ValueError(f"Cannot reshape a tensor with {count} values to the shape {sizes}")
    solved = count // fixed if count is not None and free == 1 and fixed else None
    return [solved if size in (-1, None) else size for size in sizes]


@Reshape.gradient
def _(upstream: Tensor, tensor_shape: Shape) -> Tensor:
    return Reshape(upstream, tensor_shape)
