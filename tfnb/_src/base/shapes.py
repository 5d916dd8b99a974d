"""Static shapes, in which the rank or any size may be unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, overload

Sizes = tuple[int | None, ...]


class Dimension:
    """One size of a shape, as `TensorShape.dims` lists them."""

    def __init__(self, value: Any) -> None:
        self.value = _size(value)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("An unknown dimension is not an integer.")
        return self.value

    def __eq__(self, other: object) -> Any:
        size = _size(other)
        return None if self.value is None or size is None else self.value == size

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return str(self.value)


def _size(value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, Dimension):
        return value.value
    try:
        size = operator.index(value)
    except TypeError:
        raise TypeError(f"A dimension must be an integer or None, not {value!r}.") from None
    if size < 0:
        raise ValueError(f"Dimension {size} must be >= 0")
    return size


class TensorShape:
    """What is known of a tensor's shape before it is computed.

    >>> batch = tf.TensorShape([None, 3])
    >>> batch.rank, batch.is_compatible_with([8, 3]), batch.merge_with([8, None])
    (2, True, TensorShape([8, 3]))
    """

    __slots__ = ("_dims",)
    _dims: Sizes | None

    def __init__(self, dims: Any) -> None:
        if dims is None:
            self._dims = None
        elif isinstance(dims, TensorShape):
            self._dims = dims._dims
        else:
            try:
                sizes = iter(dims)
            except TypeError:
                sizes = iter([dims])
            self._dims = tuple([_size(size) for size in sizes])

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._dims is None else [Dimension(size) for size in self._dims]

    def as_list(self) -> list[Any]:
        return list(self._known("as_list() is not defined on"))

    def num_elements(self) -> int | None:
        return math.prod(self) if self.is_fully_defined() else None

    def is_fully_defined(self) -> bool:
        return self._dims is not None and None not in self._dims

    def is_compatible_with(self, other: Any) -> bool:
        """Whether some tensor could have both shapes."""
        ours, theirs = self._dims, as_shape(other)._dims
        if ours is None or theirs is None or ours == theirs:
            return True
        return len(ours) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(ours, theirs, strict=True)
        )

    def is_subtype_of(self, other: object) -> bool:
        """Whether every tensor of this shape also has the other."""
        if not isinstance(other, TensorShape):
            return False
        return self.most_specific_compatible_shape(other)._dims == other._dims

    def merge_with(self, other: Any) -> TensorShape:
        """All that the two shapes know together."""
        other = as_shape(other)
        if self._dims is None or self._dims == other._dims:
            return other
        if other._dims is None:
            return self
        self.assert_is_compatible_with(other)
        return trusted_shape(b if a is None else a for a, b in zip(self, other, strict=True))

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Only what the two shapes agree on."""
        other = as_shape(other)
        if self.rank is None or self.rank != other.rank:
            return UNKNOWN
        return trusted_shape(a if a == b else None for a, b in zip(self, other, strict=True))

    def most_specific_common_supertype(self, others: Iterable[TensorShape]) -> TensorShape:
        shape = self
        for other in others:
            shape = shape.most_specific_compatible_shape(other)
        return shape

    def concatenate(self, other: Any) -> TensorShape:
        theirs = as_shape(other)._dims
        if self._dims is None or theirs is None:
            return UNKNOWN
        return trusted_shape(self._dims + theirs)

    def with_rank(self, rank: int) -> TensorShape:
        if self._dims is None:
            return unknown_shape(rank)
        self.assert_has_rank(rank)
        return self

    def with_rank_at_least(self, rank: int) -> TensorShape:
        if self._dims is not None and len(self._dims) < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        if self._dims is not None and len(self._dims) > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}")
        return self

    def assert_has_rank(self, rank: int) -> None:
        if self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}")

    def assert_same_rank(self, other: Any) -> None:
        rank = as_shape(other).rank
        if rank is not None:
            self.assert_has_rank(rank)

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {as_shape(other)} are incompatible")

    def assert_is_fully_defined(self) -> None:
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined")

    def _known(self, action: str) -> Sizes:
        if self._dims is None:
            raise ValueError(f"{action} a shape of unknown rank.")
        return self._dims

    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...
    @overload
    def __getitem__(self, key: int) -> Any: ...
    def __getitem__(self, key: int | slice) -> Any:
        if self._dims is not None:
            picked = self._dims[key]
            return trusted_shape(picked) if isinstance(picked, tuple) else picked
        if not isinstance(key, slice):
            return None
        start = key.start or 0
        if key.step is not None:
            raise ValueError("Cannot step through a shape of unknown rank.")
        if key.stop is None or start < 0 or key.stop < 0:
            return UNKNOWN
        return unknown_shape(key.stop - start)

    def __len__(self) -> int:
        return len(self._known("Cannot take the length of"))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._known("Cannot iterate over"))

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return as_shape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == as_shape(other)._dims
        except (TypeError, ValueError):
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self._dims)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)


def trusted_shape(sizes: Iterable[int | None]) -> TensorShape:
    """A shape from sizes that need no checking."""
    shape = object.__new__(TensorShape)
    shape._dims = tuple(sizes)
    return shape


def as_shape(shape: Any) -> TensorShape:
    return shape if type(shape) is TensorShape else TensorShape(shape)


def unknown_shape(rank: int | None = None) -> TensorShape:
    return UNKNOWN if rank is None else trusted_shape([None] * rank)


def broadcast_shapes(x: TensorShape, y: TensorShape) -> TensorShape:
    """The shape of an elementwise result, by NumPy's rules."""
    if x._dims is None or y._dims is None:
        return UNKNOWN
    if x._dims == y._dims or not y._dims:
        return x
    rank = max(len(x), len(y))
    sizes = []
    for a, b in zip(*((1,) * (rank - len(s)) + tuple(s) for s in (x, y)), strict=True):
        if a == 1 or (a is None and b != 1):
            sizes.append(b)
        elif b in (1, None, a):
            sizes.append(a)
        else:
            raise ValueError(f"Incompatible shapes: {list(x)} vs. {list(y)}")
    return trusted_shape(sizes)


def positive_axis(axis: int, rank: int) -> int:
    """An axis counted from the front. It must exist."""
    if not -rank <= axis < rank:
        raise ValueError(f"Axis {axis} is out of range for a tensor of rank {rank}")
    return axis % rank


UNKNOWN = TensorShape(None)
SCALAR = TensorShape(())
