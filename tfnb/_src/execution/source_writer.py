"""Python source in the making.

Nothing from a graph is ever pasted in. Names are rebuilt from safe characters, and any value but
a plain literal is passed by reference.
"""

from __future__ import annotations

import contextlib
import keyword
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any


class SourceWriter:
    def __init__(self, helpers: Mapping[str, Any]) -> None:
        self.lines: list[str] = []
        self.depth = 0
        self.globals = dict(helpers)
        self._global_names: dict[int, str] = {}
        self._name_counts = dict.fromkeys(helpers, 0)

    def emit(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    @contextlib.contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(header)
        self.depth += 1
        yield
        self.depth -= 1

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def value(self, value: Any, hint: str) -> str:
        """An expression for any value."""
        return repr(value) if _is_literal(value) else self.reference(value, hint)

    def reference(self, value: Any, hint: str) -> str:
        """The name of a global that holds `value`."""
        name = self._global_names.get(id(value))
        if name is None:
            name = self._global_names[id(value)] = self.fresh_name(hint)
            self.globals[name] = value
        return name

    def fresh_name(self, hint: str) -> str:
        counts = self._name_counts
        name = base = _identifier(hint)
        while name in counts:
            counts[base] += 1
            name = f"{base}_{counts[base]}"
        counts[name] = 0
        return name


_UNSAFE = re.compile(r"\W+", re.ASCII)


def _identifier(hint: str) -> str:
    name = _UNSAFE.sub("_", hint.rpartition("/")[2])[-60:].strip("_")
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"v_{name}"


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= 16 and all(map(_is_literal, value))
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (bool, int, str)
