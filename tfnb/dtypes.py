"""The element types of tensors."""

from tfnb._src.base.dtypes import (
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    resource,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
    variant,
    DType,
    as_dtype,
)
from tfnb._src.base.dtypes import bool_ as bool
from tfnb._src.base.dtypes import float16 as half
from tfnb._src.base.dtypes import float64 as double

__all__ = [
    "bfloat16",
    "complex64",
    "complex128",
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "resource",
    "string",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "variant",
    "DType",
    "as_dtype",
    "bool",
    "half",
    "double",
]
