"""Checks on a tensor's rank, dtype and finiteness."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.inference import known_value
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.debugging.assertions import Assert
from tfnb._src.ops.assertions import CheckNumerics
from tfnb._src.ops.measuring import Rank, Shape


def _prefix(message: str | None) -> str:
    return f"{message}. " if message else ""


@overloadable
def assert_rank(x: Any, rank: Any, message: str | None = None, name: str | None = None) -> Any:
    """Fails unless `x` has this many axes: with a ValueError, if that is known before running.

    >>> tf.debugging.assert_rank([1, 2], 2)
    Traceback (most recent call last):
    ...
    ValueError: The tensor must have rank 2, and has the shape (2,).
    """
    x, rank = convert_to_tensor(x), convert_to_tensor(rank)
    assert_type(rank, dtypes.int32, "Invalid `rank`")
    if rank.shape.rank not in (None, 0):
        raise ValueError(f"`rank` must be a scalar, and has the shape {rank.shape}.")
    demand, wanted = f"{_prefix(message)}The tensor must have rank", known_value(rank)
    if wanted is None or x.shape.rank is None:
        data = [demand, rank, "and has the shape", Shape(x)]
        return Assert(Rank(x) == rank, data, summarize=-1, name=name or "assert_rank")
    if x.shape.rank != wanted:
        raise ValueError(f"{demand} {wanted}, and has the shape {x.shape}.")
    return None


@overloadable
def assert_type(
    tensor: Any, tf_type: Any, message: str | None = None, name: str | None = None
) -> None:
    """Raises TypeError unless the tensor has this dtype. It adds no node for `name` to name.

    >>> tf.debugging.assert_type(tf.constant(1.0), tf.float32)
    """
    wanted, dtype = dtypes.as_dtype(tf_type), convert_to_tensor(tensor).dtype
    if dtype is not wanted:
        raise TypeError(f"{_prefix(message)}The tensor must be of type {wanted!r}, not {dtype!r}.")


@overloadable
def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """Returns the tensor, but fails if it, or later its gradient, holds a NaN or an infinity.

    >>> tf.debugging.check_numerics([1.0, float("nan")], "loss")
    Traceback (most recent call last):
    ...
    tfnb...InvalidArgumentError: loss : Tensor had NaN values
    """
    return CheckNumerics(tensor, message=message, name=name)


@overloadable
def assert_all_finite(x: Any, message: str, name: str | None = None) -> Tensor:
    """Returns `x`, but fails if it holds a NaN or an infinity. Its gradient is not checked.

    >>> tf.debugging.assert_all_finite([1.0], "loss").numpy()
    array([1.], dtype=float32)
    """
    x = convert_to_tensor(x)
    CheckNumerics(x, message=message, name=name or "VerifyFinite")
    return x
