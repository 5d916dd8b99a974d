"""What stands for the user's own objects after loading, since their classes were not saved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.formats.saved_model.functions import Trace
from tfnb._src.values.resources import TrackableResource
from tfnb._src.values.trackable import AutoTrackable

BY_DICT = ".TENSORS"  # the name of the newer form of `State`


class _UserObject(AutoTrackable):
    """It has the saved attributes: variables, functions, and more objects like itself."""

    _self_slots: tuple[tuple[Any, str, Any], ...] = ()  # if it was an optimizer
    _self_state: State | None = None

    @property
    def _saved_as(self) -> str | None:  # type: ignore[override]
        return self._self_state.name or None if self._self_state else None

    def _serialize_to_tensors(self) -> Mapping[str, Any]:
        return self._self_state.save() if self._self_state else {}

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Any]) -> None:
        if self._self_state:
            self._self_state.restore(restored_tensors)

    def _slot_variables(self) -> Iterator[tuple[Any, str, Any]]:
        return iter(self._self_slots)

    def _slot_to_restore(self, variable: Any, name: str) -> Any:
        return next((s for v, n, s in self._self_slots if v is variable and n == name), None)


class _CallableUserObject(_UserObject):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class RestoredResource(_UserObject, TrackableResource):
    """A table or another resource. Its `_create_resource` and `_initialize` are saved functions."""


def user_object(is_callable: bool) -> AutoTrackable:
    return _CallableUserObject() if is_callable else _UserObject()


class State:
    """The two saved functions by which an object such as a mutable table is checkpointed.

    In the newer form they give and take a dict. In the older, the first takes a key and gives a
    list of {"name": key + ending, "tensor": ...}, and the second takes those tensors in order.
    """

    def __init__(self, name: str, save: Trace, restore: Trace) -> None:
        name = "" if name == BY_DICT else name
        self.name, self._save, self._restore = name, save, restore
        self._names = (
            [x["name"].numpy().decode() for x in self._listed()] if name else sorted(save.results)
        )

    def _listed(self) -> Any:
        return self._save.run([convert_to_tensor("", dtypes.string)])

    def save(self) -> Mapping[str, Any]:
        if not self.name:
            return self._save.run([])
        return dict(zip(self._names, [each["tensor"] for each in self._listed()], strict=True))

    def restore(self, tensors: Mapping[str, Any]) -> None:
        self._restore.run([tensors[name] for name in self._names])
