"""The error for a name of TensorFlow's that tfnb lacks."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Callable
from typing import NoReturn


def missing_name(module_name: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for a public module. Python calls it when it cannot find a name there."""
    path = "tf" + module_name.removeprefix("tfnb")

    def __getattr__(name: str) -> NoReturn:
        message = f"module {module_name!r} has no attribute {name!r}"
        if not name.startswith("_"):
            message += f": tfnb does not have {path}.{name}."
            public = [each for each in dir(sys.modules[module_name]) if not each.startswith("_")]
            for nearest in difflib.get_close_matches(name, public, n=1):
                message += f" The nearest name that it has is {path}.{nearest}."
        # Giving `name` and no object keeps Python from adding a second guess.
        raise AttributeError(message, name=name)

    return __getattr__
