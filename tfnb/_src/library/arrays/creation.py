"""Making tensors."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core import context, conversion
from tfnb._src.core.tensor import Operand, Tensor
from tfnb._src.ops.creation import Fill, constant_node
from tfnb._src.ops.reshaping import Reshape


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str = "Const") -> Tensor:
    """A tensor of Python or NumPy data, which is copied. One value can fill a whole `shape`.

    >>> tf.constant([1, 2.5])
    <tf.Tensor: shape=(2,), dtype=float32, numpy=array([1. , 2.5], dtype=float32)>
    """
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if shape is None and not isinstance(value, Operand):
        return conversion.constant(value, dtype, name)
    with context.building(None):
        tensor = _eager_constant(value, dtype, shape)
    return tensor if context.executing_eagerly() else constant_node(tensor, name)


def _eager_constant(value: Any, dtype: Any, shape: Any) -> Any:
    if not isinstance(value, Operand):
        tensor = conversion.constant(value, dtype)
    elif hasattr(value, "op"):
        raise TypeError(f"tf.constant needs a value, and {value!r} is symbolic.")
    else:
        tensor = conversion.convert_to_tensor(value)
    if dtype is not None and tensor.dtype is not dtype:
        raise TypeError(f"Expected a tensor of dtype {dtype.name}, not {tensor.dtype.name}.")
    if shape is None or tensor.shape == shape:
        return tensor
    shape, count = TensorShape(shape), tensor.shape.num_elements()
    if count == shape.num_elements():
        return Reshape(tensor, shape)
    if count == 1:
        return Fill(shape, Reshape(tensor, []))
    raise TypeError(f"{count} values cannot make a constant of shape {shape}.")
