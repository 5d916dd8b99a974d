"""Values on their way into a session and out of it: NumPy outside, payloads inside."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.core import literals, payloads
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.tensor import EagerTensor, Operand


class IndexedSlicesValue(NamedTuple):
    """What fetching an IndexedSlices gives."""

    values: Any
    indices: Any
    dense_shape: Any


def fed_payload(tensor: SymbolicTensor, value: Any) -> Any:
    """A copy of a fed value. As in NumPy, any number is cast to the tensor's dtype."""
    dtype = tensor._dtype
    if isinstance(value, Operand) and type(value) is not EagerTensor:
        raise TypeError(
            f"The value fed to {tensor.name!r} is {value!r}, a part of a graph. Feed a number, a "
            "string, a list or a NumPy array."
        )
    if dtype._is_handle:
        raise TypeError(f"A tensor of dtype {dtype.name}, such as {tensor.name!r}, cannot be fed.")
    try:
        if dtype is dtypes.string:
            array = literals.to_array(value, dtype)[0]
        else:
            array = np.array(value, dtype.as_numpy_dtype, order="C").view(dtype.as_numpy_dtype)
    except (TypeError, ValueError, OverflowError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"Cannot feed this value to {tensor.name!r} as {dtype.name}: {error}") from None
    if not _fits(array.shape, tensor._shape._dims):
        raise ValueError(
            f"Cannot feed a value of shape {array.shape} to {tensor.name!r}, which has shape "
            f"{tensor.shape}."
        )
    return payloads.from_numpy(array, dtype)


def _fits(sizes: tuple[int, ...], wanted: tuple[int | None, ...] | None) -> bool:
    if wanted is None or sizes == wanted:
        return True
    return len(sizes) == len(wanted) and all(
        w is None or w == size for size, w in zip(sizes, wanted, strict=True)
    )


def fetched_value(payload: Any) -> Any:
    """An array that the caller may write to, or a scalar."""
    array = payloads.as_numpy(payload)
    return array.copy() if array.ndim else array[()]
