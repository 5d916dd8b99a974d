"""Lets a composite type, such as a ragged tensor, supply its own version of a public function."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tfnb._src.base import nest

_Function = TypeVar("_Function", bound=Callable[..., Any])


def overloadable(function: _Function) -> _Function:
    """Marks a public function that composite types may overload.

    Overloads are looked for only after the plain version has refused its arguments, so calls
    on plain tensors pay nothing for the search.
    """
    overloads: dict[type, Callable[..., Any]] = {}

    @functools.wraps(function)
    def dispatch_on_type(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except (TypeError, ValueError):
            leaves = nest.flatten([args, list(kwargs.values())]) if overloads else []
            for cls, version in overloads.items():
                if any(isinstance(leaf, cls) for leaf in leaves):
                    return version(*args, **kwargs)
            raise

    dispatch_on_type.overloads = overloads  # type: ignore[attr-defined]
    return cast(_Function, dispatch_on_type)


def overload(function: Any, cls: type) -> Callable[[_Function], _Function]:
    """Registers the version of a public function for calls that involve a `cls`."""

    def register(version: _Function) -> _Function:
        function.overloads[cls] = version
        return version

    return register
