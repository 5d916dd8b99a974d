"""Where the variables and queues of a plain graph live. The graph has only their names."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any


class Container:
    """Resources by name. Each session has its own, and runs its graph inside `with container`."""

    def __init__(self) -> None:
        self._resources: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get_or_create(self, key: Hashable, make: Callable[[], Any]) -> Any:
        resource = self._resources.get(key)
        if resource is None:
            with self._lock:
                resource = self._resources.get(key)
                if resource is None:
                    resource = self._resources[key] = make()
        return resource

    def clear(self) -> None:
        self._resources.clear()

    def __enter__(self) -> None:
        _open.containers.append(self)

    def __exit__(self, *error: Any) -> None:
        _open.containers.pop()


_OF_THE_PROCESS = Container()


class _Open(threading.local):
    def __init__(self) -> None:
        self.containers = [_OF_THE_PROCESS]


_open = _Open()


def current() -> Container:
    """The container of the session that this thread is running, or else the process's own."""
    return _open.containers[-1]
