"""Names that a public module does not hold: submodules yet to be loaded, and what tfnb lacks."""

from __future__ import annotations

import difflib
import importlib
import pkgutil
import sys
from collections.abc import Callable
from typing import Any


def attach_to_public_modules() -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "tfnb" and "._" not in name:
            vars(module).setdefault("__getattr__", missing_name(name))
            vars(module).setdefault("__dir__", lambda name=name: _names_in(name))


def _submodules(module_name: str) -> list[str]:
    found = pkgutil.iter_modules(vars(sys.modules[module_name]).get("__path__", []))
    return [module.name for module in found if not module.name.startswith("_")]


def _names_in(module_name: str) -> list[str]:
    return sorted({*vars(sys.modules[module_name]), *_submodules(module_name)})


def missing_name(module_name: str) -> Callable[[str], Any]:
    """A `__getattr__` for a public module. Python calls it when it cannot find a name there."""
    path = "tf" + module_name.removeprefix("tfnb")

    def __getattr__(name: str) -> Any:
        message = f"module {module_name!r} has no attribute {name!r}"
        if not name.startswith("_"):
            if name in _submodules(module_name):
                submodule = importlib.import_module(f"{module_name}.{name}")
                attach_to_public_modules()
                return submodule
            message += f": tfnb does not have {path}.{name}."
            public = [each for each in dir(sys.modules[module_name]) if not each.startswith("_")]
            for nearest in difflib.get_close_matches(name, public, n=1, cutoff=0.8):
                message += f" The nearest name that it has is {path}.{nearest}."
        # Giving `name` and no object keeps Python from adding a second guess.
        raise AttributeError(message, name=name)

    return __getattr__
