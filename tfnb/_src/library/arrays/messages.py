"""Between arrays and TensorProto messages."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfnb._src.base import protos
from tfnb._src.core import context
from tfnb._src.graphdef.tensors import tensor_from_proto, tensor_proto
from tfnb._src.library.arrays.creation import constant


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """A TensorProto of what `tf.constant` takes. `verify_shape` forbids reshaping and filling.

    >>> tf.make_tensor_proto(2.5).float_val
    [2.5]
    """
    if allow_broadcast and verify_shape:
        raise ValueError("`allow_broadcast` and `verify_shape` cannot both be true.")
    if isinstance(values, protos.TensorProto):
        return values
    with context.building(None):
        tensor: Any = constant(values, dtype)
        if verify_shape and shape is not None and tensor.shape != shape:
            raise TypeError(f"Expected values of shape {tuple(shape)}, not {tensor.shape}.")
        tensor = constant(tensor, shape=shape)
        return tensor_proto(tensor)


def make_ndarray(tensor: Any) -> np.ndarray:
    """The array in a TensorProto.

    >>> tf.make_ndarray(tf.make_tensor_proto([1, 2]))
    array([1, 2], dtype=int32)
    """
    return np.array(tensor_from_proto(tensor))
