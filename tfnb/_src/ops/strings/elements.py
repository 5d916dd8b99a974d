"""What the string kernels share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.core import payloads
from tfnb._src.core.op_def import OpDef
from tfnb._src.ops.shape_rules import unchanged


def collected(
    items: Iterable[Any], shape: Sequence[int] = (-1,), dtype: DType = dtypes.string
) -> Any:
    """A payload of Python values."""
    array = np.fromiter(items, dtype.as_numpy_dtype).reshape(tuple(shape))
    return payloads.from_numpy(array, dtype)


def each(function: Callable[[Any], Any], x: Any, dtype: DType = dtypes.string) -> Any:
    """The function of each element of a payload."""
    return collected(map(function, elements(x)), x.shape, dtype)


def elements(x: Any) -> list[Any]:
    return (
        (x if isinstance(x, (torch.Tensor, np.ndarray)) else payloads.strings(x))
        .reshape(-1)
        .tolist()
    )


def as_bytes(text: str) -> bytes:
    """An attribute's bytes. Those that are not UTF-8 travel as lone surrogates."""
    return text.encode(errors="surrogateescape")


def scalar_text(x: np.ndarray, name: str) -> bytes:
    if x.size != 1 or x.ndim > 1:
        raise ValueError(f"`{name}` must be one string, not of shape {list(x.shape)}")
    return x.item()


def check_choice(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` cannot be {value!r}, only {' or '.join(map(repr, choices))}")


def elementwise(declared: OpDef) -> OpDef:
    declared.no_gradient().shape(unchanged)
    return declared
