"""`tensor[...]`."""

from __future__ import annotations

from typing import Any


def getitem(tensor: Any, key: Any) -> Any:
    raise NotImplementedError
