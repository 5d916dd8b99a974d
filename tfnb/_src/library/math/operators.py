"""Python's arithmetic, comparison and logical operators, for tensors and variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.tensor import Operand
from tfnb._src.ops import arithmetic


def _add(x: Any, y: Any, name: str) -> Any:
    dtype = (x if isinstance(x, Operand) else y)._dtype
    return (arithmetic.Add if dtype is dtypes.string else arithmetic.AddV2)(x, y, name=name)


def _binary(name: str, function: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    """An operator and its reflection."""

    def forward(x: Any, y: Any) -> Any:
        try:
            return function(x, y, name=name)
        except (TypeError, ValueError):
            # A ragged tensor or a Keras tensor on the right knows better what to do.
            if hasattr(type(y), f"__r{name}__") and not isinstance(y, _OURS_TO_CONVERT):
                return NotImplemented
            raise

    def reflected(y: Any, x: Any) -> Any:
        return function(x, y, name=name)

    return {f"__{name}__": forward, f"__r{name}__": reflected}


_OURS_TO_CONVERT = (Operand, int, float, complex, str, bytes, list, tuple)

OPERATORS: dict[str, Callable[..., Any]] = {
    **_binary("add", _add),
    **_binary("sub", arithmetic.Sub),
    **_binary("mul", arithmetic.Mul),
    **_binary("truediv", arithmetic.RealDiv),
    "__neg__": lambda x: arithmetic.Neg(x),
}
