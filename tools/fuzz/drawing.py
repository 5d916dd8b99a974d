"""Drawing arguments. Most are valid, and now and then one is wrong in dtype, shape or range."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import numpy as np
from hypothesis import strategies as st

from tools.fuzz.calls import Code

WIDE = ("float32", "float64")
FLOAT = (*WIDE, "float16", "bfloat16")
COMPLEX = ("complex64", "complex128")
INDEX = ("int32", "int64")
SIGNED = (*INDEX, "int8", "int16")
INTEGER = (*SIGNED, "uint8", "uint16", "uint32", "uint64")
INEXACT = FLOAT + COMPLEX
REAL = FLOAT + INTEGER
NUMERIC = REAL + COMPLEX
DATA = (*NUMERIC, "bool", "string")

Kinds = str | Sequence[str] | np.ndarray  # a dtype's name, several, or an array to match
Values = str | tuple[float, float]  # "any", "finite", "distinct", or a range

_SIZES = (2, 1, 3, 2, 3, 4, 1, 0)
_RANKS = (1, 2, 0, 1, 2, 3, 2, 3, 4, 5)
_EDGES = (0.0, -0.0, 1.0, -1.0, 0.5, 2.5, np.inf, -np.inf, np.nan)
_WORDS = (b"", b"a", b"b", b"ab", b"B c", "é".encode(), b"12")


class Draw:
    """Hypothesis picks the structure of a call and a seed. NumPy fills the arrays from that."""

    def __init__(self, data: st.DataObject) -> None:
        self.draw = data.draw

    def pick(self, *options: Any) -> Any:
        return options[self.int(0, len(options) - 1)]

    def flag(self) -> bool:
        return self.draw(st.booleans())

    def rarely(self) -> bool:
        """Whether to spoil an argument."""
        return self.int(0, 19) == 13

    def dtype(self, kinds: Kinds) -> str:
        if self.rarely():
            return self.pick("int32", "float32", "float64", "bool", "complex64", "string")
        if isinstance(kinds, np.ndarray):
            return "string" if kinds.dtype == object else kinds.dtype.name
        return kinds if isinstance(kinds, str) else self.pick(*kinds)

    def tf_dtype(self, kinds: Kinds) -> Code:
        return Code(f"tf.{self.dtype(kinds)}")

    def shape(self, low: int = 0, high: int = 5, empty: bool = True) -> list[int]:
        """A shape of a rank from `low` to `high`."""
        rank = self.pick(*[rank for rank in _RANKS if low <= rank <= high])
        return [self.size(empty) for _ in range(rank)]

    def size(self, empty: bool = True) -> int:
        return self.pick(*(_SIZES if empty else _SIZES[:-1]))

    def tensor(self, kinds: Kinds, shape: Any = None, values: Values = "any") -> np.ndarray:
        """An array. A `shape` that is given is now and then not the one that it gets."""
        dtype = self.dtype(kinds)
        shape = (
            self.shape(0, 5 if shape is None else 2) if shape is None or self.rarely() else shape
        )
        return self.array(dtype, shape, values)

    def array(self, dtype: str, shape: Any, values: Values = "any") -> np.ndarray:
        """An array of exactly this dtype and shape."""
        random, shape = np.random.default_rng(self.int(0, 2**16)), tuple(shape)
        if dtype == "string":
            return np.array(random.choice(np.array(_WORDS, object), shape), object)
        if dtype == "bool":
            return np.array(random.random(shape) < 0.5)
        at_edges = random.random(shape) < (0.4 if values == "any" and self.flag() else 0)
        low, high = (-4, 4) if isinstance(values, str) else values
        high = max(low, high)
        if values == "distinct":
            count = int(np.prod(shape))
            steps = (random.permutation(count) - count // 2).reshape(shape)
            return np.array(steps if "int" in dtype else steps / 4).astype(dtype)
        if "int" in dtype:
            limits = np.iinfo(dtype)
            low = max(int(low), limits.min)
            usual = random.integers(low, max(low, int(high)) + 1, shape).astype(dtype)
            edges = np.array([limits.min, limits.max, limits.max - 1, 0], dtype)
            return np.array(np.where(at_edges, random.choice(edges, shape), usual))
        numbers: Any = random.uniform(low, high, shape).round(2)
        if "complex" in dtype:  # libraries all differ on complex infinities, so there are none
            return np.array(numbers + 1j * random.uniform(low, high, shape).round(2), dtype)
        return np.where(at_edges, random.choice(_EDGES, shape), numbers).astype(dtype)

    def partner(self, x: np.ndarray, values: Values = "any", kinds: Any = None) -> np.ndarray:
        """An array that broadcasts with `x`, and has its dtype unless `kinds` says otherwise."""
        kept = x.shape[self.int(0, x.ndim) if self.flag() else 0 :]
        shape = [self.pick(size, size, size, 1) if size != 1 else self.size() for size in kept]
        return self.tensor(x if kinds is None else kinds, shape, values)

    def indices(self, shape: Any, limit: int, kinds: Kinds = INDEX) -> np.ndarray:
        """Integers from 0 to below `limit`."""
        return self.tensor(kinds, shape, (-1, limit) if self.rarely() else (0, limit - 1))

    def axis(self, x: np.ndarray, extra: int = 0) -> int:
        """An axis of `x`, or of a result that has `extra` axes more."""
        rank = x.ndim + extra
        return self.pick(rank, -rank - 1) if self.rarely() else self.int(-rank, rank - 1)

    def axes(self, x: np.ndarray) -> list[int]:
        """Some axes of `x`, in any order."""
        order = self.draw(st.permutations(range(x.ndim)))[: self.int(0, x.ndim)]
        return [a - x.ndim * self.flag() for a in order] + [self.axis(x)] * self.rarely()

    def permutation(self, count: int) -> list[int]:
        return list(self.draw(st.permutations(range(count)))) + [0] * self.rarely()

    # It comes last, because below here `int` would mean this method.
    def int(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return self.draw(st.integers(low, max(low, high)))
