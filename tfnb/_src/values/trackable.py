"""Objects that know which of their attributes hold state.

A list or a dict cannot say what it holds, so one that becomes an attribute is put in a wrapper
that can. A wrapper is a view: a change to it or to the original shows in both.
"""

from __future__ import annotations

import collections
import copy
from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from typing import Any

from tfnb._src.base import nest


class Trackable:
    """An object that a checkpoint can reach, and that names the trackables it holds."""

    def _trackable_children(self) -> dict[str, Trackable]:
        return {}


class AutoTrackable(Trackable):
    """A trackable whose children are whatever its attributes hold."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, tracked(value))

    def _trackable_children(self) -> dict[str, Trackable]:
        return _trackables_among(vars(self).items())


def tracked(value: Any, depth: int = 0) -> Any:
    """The value, with each plain list and dict in it wrapped."""
    cls = type(value)
    if cls not in (list, dict, collections.OrderedDict, tuple) and not nest.is_namedtuple(value):
        return value
    depth = nest.deeper(depth)
    if isinstance(value, tuple):
        items = [tracked(item, depth) for item in value]
        is_same = all(new is old for new, old in zip(items, value, strict=True))
        return value if is_same else nest.with_children(value, items)
    if cls is list:
        value[:] = [tracked(item, depth) for item in value]
        return ListWrapper(value)
    value.update({key: tracked(item, depth) for key, item in value.items()})
    return DictWrapper(value)


def _trackables_among(named: Iterable[tuple[Any, Any]]) -> dict[str, Trackable]:
    children = {}
    for name, value in named:
        # A tuple needs no lasting wrapper, since it cannot change.
        child = _TupleView(value) if isinstance(value, tuple) else tracked(value)
        if isinstance(child, Trackable) and (child is value or child._trackable_children()):
            children[str(name)] = child
    return children


class _TupleView(Trackable):
    def __init__(self, items: tuple[Any, ...]) -> None:
        self._items = items

    def _trackable_children(self) -> dict[str, Trackable]:
        return _trackables_among(zip(nest.child_keys(self._items), self._items, strict=True))


def _unwrapped(value: Any) -> Any:
    return value._storage if isinstance(value, (ListWrapper, DictWrapper)) else value


def _forwarded(method: str) -> Any:
    """A method that the wrapped container answers. It must not put anything new in it."""

    def forward(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(self._storage, method)(*map(_unwrapped, args), **kwargs)

    return forward


class ListWrapper(Trackable, MutableSequence[Any], list[Any]):  # type: ignore[misc, metaclass, unused-ignore]
    """A list that an attribute holds. It derives from `list` only to pass for one."""

    def __init__(self, values: Iterable[Any] = ()) -> None:
        self._storage = values if type(values) is list else list(values)

    __getitem__ = _forwarded("__getitem__")
    __delitem__ = _forwarded("__delitem__")
    __len__ = _forwarded("__len__")
    __iter__ = _forwarded("__iter__")
    __add__ = _forwarded("__add__")
    __mul__ = __rmul__ = _forwarded("__mul__")
    __eq__ = _forwarded("__eq__")
    __ne__ = _forwarded("__ne__")
    __lt__ = _forwarded("__lt__")
    __le__ = _forwarded("__le__")
    __gt__ = _forwarded("__gt__")
    __ge__ = _forwarded("__ge__")
    sort = _forwarded("sort")

    def __setitem__(self, index: Any, value: Any) -> None:
        is_slice = isinstance(index, slice)
        self._storage[index] = [tracked(item) for item in value] if is_slice else tracked(value)

    def insert(self, index: Any, value: Any) -> None:
        self._storage.insert(index, tracked(value))

    def __radd__(self, other: Any) -> Any:
        return other + self._storage

    def __imul__(self, count: Any) -> Any:  # type: ignore[misc]
        self._storage *= count
        return self

    def copy(self) -> ListWrapper:
        return ListWrapper(self._storage.copy())

    __copy__ = copy

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return ListWrapper, (self._storage,)

    def __repr__(self) -> str:
        return f"ListWrapper({self._storage!r})"

    def _trackable_children(self) -> dict[str, Trackable]:
        return _trackables_among(enumerate(self))


class DictWrapper(Trackable, MutableMapping[Any, Any]):
    """A dict that an attribute holds.

    It passes for a dict through `__class__`. Were it a subclass, code in C such as `json` would
    read the subclass's own storage, and find it empty without a word.
    """

    def __init__(self, storage: dict[Any, Any]) -> None:
        self._storage = storage

    __class__ = property(lambda self: type(self._storage))

    __getitem__ = _forwarded("__getitem__")
    __delitem__ = _forwarded("__delitem__")
    __len__ = _forwarded("__len__")
    __reversed__ = _forwarded("__reversed__")
    __eq__ = _forwarded("__eq__")
    __or__ = _forwarded("__or__")
    __ror__ = _forwarded("__ror__")
    __str__ = _forwarded("__str__")
    keys = _forwarded("keys")
    values = _forwarded("values")
    items = _forwarded("items")
    popitem = _forwarded("popitem")

    def __iter__(self) -> Iterator[Any]:
        return iter(self._storage)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._storage[key] = tracked(value)

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        self.update(other)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def copy(self) -> DictWrapper:
        return DictWrapper(copy.copy(self._storage))

    __copy__ = copy

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return DictWrapper, (self._storage,)

    def __repr__(self) -> str:
        return f"DictWrapper({dict(self._storage)!r})"

    def _trackable_children(self) -> dict[str, Trackable]:
        return _trackables_among(self.items())
