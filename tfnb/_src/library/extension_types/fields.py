"""Converting a field's value to the type that its annotation names."""

from __future__ import annotations

import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfnb._src.base.dtypes import DType, as_dtype
from tfnb._src.base.nest import CompositeTensor
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TypeSpec

_CONVERTERS: dict[Any, Any] = {Tensor: convert_to_tensor, TensorShape: TensorShape, DType: as_dtype}


class ImmutableDict(Mapping[Any, Any]):
    """A mapping that can be part of a spec, which must be hashable."""

    def __init__(self, items: Any) -> None:
        self._items = dict(items)

    def __getitem__(self, key: Any) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return f"ImmutableDict({self._items})"


def converted(value: Any, wanted: Any, name: str, in_spec: bool) -> Any:
    """Raises TypeError if the value does not fit. A spec has a spec in the place of each tensor."""
    origin, parts = typing.get_origin(wanted), typing.get_args(wanted)

    def inner(item: Any, kind: Any) -> Any:
        return converted(item, kind, name, in_spec)

    if origin in (typing.Union, types.UnionType):
        for option in parts:
            try:
                return inner(value, option)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, Sequence):
        kinds = parts[:1] * len(value) if parts[1:] == (...,) else parts
        if len(kinds) == len(value):
            return tuple(map(inner, value, kinds))
    elif origin is Mapping and isinstance(value, Mapping):
        return ImmutableDict((inner(k, parts[0]), inner(v, parts[1])) for k, v in value.items())
    elif isinstance(wanted, type) and origin is None:
        if in_spec and issubclass(wanted, (Tensor, CompositeTensor)):
            if isinstance(value, TypeSpec) and issubclass(value.value_type, wanted):
                return value
        elif wanted in _CONVERTERS:
            try:
                return _CONVERTERS[wanted](value)
            except ValueError:
                pass
        elif isinstance(value, wanted):
            return value
    raise TypeError(
        f"The field {name!r} needs {'a spec of ' * in_spec}{wanted}, not {value!r:.80}."
    )
