"""A payload as the bytes of a TensorProto, and back."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from tfnb._src.base import dtypes, protos
from tfnb._src.base.dtypes import DType
from tfnb._src.core import payloads
from tfnb._src.formats.bundle import varints
from tfnb._src.graphdef import tensors

MAX_EXPANSION = 1 << 28  # bytes that a short list of values may be repeated to fill


def message_of(payload: Any) -> Any:
    array = payloads.as_numpy(payload)
    dtype = dtypes.string if array.dtype == object else dtypes.as_dtype(array.dtype)
    shape = {"dim": [{"size": size} for size in array.shape]}
    message = protos.TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape)
    if dtype is dtypes.string:
        message.string_val.extend(array.ravel().tolist())
    else:
        message.tensor_content = array.tobytes()
    return message


def serialized(payload: Any) -> bytes:
    return message_of(payload).SerializeToString()


def parsed(data: bytes, dtype: DType | None = None) -> Any:
    """Raises a ValueError for bytes that are no tensor, or one of another dtype."""
    try:
        message = protos.TensorProto.FromString(data)
    except DecodeError:
        raise ValueError("the bytes are not those of a serialized tensor") from None
    found = tensors.dtype_from_proto(message.dtype)
    if dtype is not None and found is not dtype:
        raise ValueError(f"the tensor has dtype {found.name}, and not {dtype.name}")
    if tensors.decoded_size(message) > MAX_EXPANSION + 8 * len(data):
        raise ValueError("the tensor's shape is far larger than its values")
    if found is dtypes.string and message.tensor_content:
        return _packed_strings(message)
    return tensors.tensor_from_proto(message)._value


def _packed_strings(message: Any) -> np.ndarray:
    """The other way to hold strings: all the lengths, and then all the bytes."""
    content, shape = message.tensor_content, [dim.size for dim in message.tensor_shape.dim]
    lengths, start = varints.decode(content, 0, math.prod(shape))
    if start + sum(lengths) != len(content):
        raise ValueError("the lengths of the strings do not add up")
    ends = itertools.pairwise(itertools.accumulate(lengths, initial=start))
    return payloads.strings([content[a:b] for a, b in ends]).reshape(shape)
