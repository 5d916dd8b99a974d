"""Lets `import tensorflow` give tfnb, so that programs run unchanged."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ALIAS = "tensorflow"
PACKAGE = "tfnb"


class AliasImporter:
    """Finds and loads a package and its submodules under another name, such as `tensorflow`.

    An entry in `sys.modules` would not do: Python would then find `tensorflow.nn` in our folder
    and run that file a second time.
    """

    def __init__(self, alias: str) -> None:
        self._alias = alias

    def _own_name(self, name: str) -> str:
        return PACKAGE + name.removeprefix(self._alias)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not f"{name}.".startswith(f"{self._alias}."):
            return None
        is_private = "._" in name
        own = None if is_private else importlib.util.find_spec(self._own_name(name))
        if own is None:
            # Returning None would let the next finder load a private module under this name.
            raise ModuleNotFoundError(
                f"No module named {name!r}: {self._alias!r} stands for {PACKAGE} here, which has "
                "no public module of that name.",
                name=name,
            )
        is_package = own.submodule_search_locations is not None
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Asks for a blank module, since Python overwrites the `__spec__` of what this returns."""

    def exec_module(self, blank: ModuleType) -> None:
        # An import gives whatever is in `sys.modules` once the module has run.
        sys.modules[blank.__name__] = importlib.import_module(self._own_name(blank.__name__))


_IMPORTER = AliasImporter(ALIAS)


def alias_tensorflow() -> None:
    """Makes `import tensorflow` give tfnb, in this process, from now on.

    Submodules follow: `from tensorflow.math import log` gives `tfnb.math.log`. Calling it again
    does nothing.

    Raises:
        RuntimeError: The real TensorFlow has been imported already.
    """
    imported = sys.modules.get(ALIAS)
    if imported is not None and imported is not sys.modules[PACKAGE]:
        raise RuntimeError(
            "The real TensorFlow is imported already, so tfnb cannot take its name. Restart Python "
            "or the kernel, and call tfnb.alias_tensorflow() before anything imports tensorflow."
        )
    if _IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, _IMPORTER)
    importlib.import_module(ALIAS)
