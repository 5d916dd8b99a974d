"""A call of a function, spelled as a line of a case table: source, and the arrays that it names."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np


class Code(str):
    """Source that stands in a call as it is, such as `tf.float32`."""

    __repr__ = str.__str__


@dataclass
class Arguments:
    positional: tuple[Any, ...]
    keywords: dict[str, Any]


def call(*positional: Any, **keywords: Any) -> Arguments:
    """The arguments of one call. Arrays, in lists too, reach the function as tensors."""
    return Arguments(positional, keywords)


@dataclass
class Call:
    source: str
    inputs: dict[str, np.ndarray]

    @classmethod
    def of(cls, function: str, arguments: Arguments) -> Call:
        """`function` is a name, or an expression with `{}` where the arguments go."""
        inputs: dict[str, np.ndarray] = {}

        def spell(value: Any) -> str:
            if isinstance(value, np.ndarray):
                name = f"x{len(inputs)}"
                inputs[name] = value
                return name
            if isinstance(value, (list, tuple)):
                items = ", ".join(map(spell, value))
                return f"[{items}]" if isinstance(value, list) else f"({items}{',' * bool(items)})"
            is_special = isinstance(value, float) and not math.isfinite(value)
            return f"float('{value}')" if is_special else repr(value)

        words = [spell(value) for value in arguments.positional]
        words += [f"{name}={spell(value)}" for name, value in arguments.keywords.items()]
        template = function if "{}" in function else function + "({})"
        return cls(template.replace("{}", ", ".join(words)), inputs)

    @property
    def size(self) -> tuple[int, int]:
        arrays = self.inputs.values()
        return sum(array.size + array.ndim for array in arrays), len(self.source)

    def __str__(self) -> str:
        arrays = [f"{name}={_literal(array)}" for name, array in self.inputs.items()]
        return ", ".join([repr(self.source), *arrays])


def _literal(array: np.ndarray) -> str:
    if not array.size:
        return f"np.zeros({array.shape}, {array.dtype.name!r})"
    is_float = "float" in array.dtype.name
    values = array.astype("float64") if is_float else array
    if is_float or array.dtype.kind == "c":
        values = np.where(abs(values) > 1e-3, values.round(6), values)
    return f"np.array({values.tolist()}, {array.dtype.name!r})"
