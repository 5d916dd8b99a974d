"""What the front end is sent: its own code, and a tree of parts as JSON."""

from __future__ import annotations

import dataclasses
import functools
import json
from pathlib import Path
from typing import Any

from tfnb.notebook._views import parts, wording

_STATIC = Path(__file__).parents[2] / "static"


@functools.cache
def script(name: str) -> str:
    """Returns a file built from `extension/`."""
    return (_STATIC / name).read_text(encoding="utf-8")


class Wire:
    """Encodes the parts of one inspector, and answers the questions in them, which it numbers."""

    def __init__(self) -> None:
        self.questions: list[parts.Question] = []

    def encode(self, part: object) -> str:
        """Returns JSON in which each part is an object that names its class as `kind`."""
        return to_json(self._plain(part))

    def answer(self, number: int, request: object) -> str:
        """Returns the encoded answer. A fault becomes a notice, since no cell would show it."""
        try:
            return self.encode(self.questions[number].answer(request))
        except Exception as error:
            text = f"tfnb could not draw this: {error!r}"
            return self.encode(parts.Notice("error", parts.Paragraph(text)))

    def _plain(self, value: Any) -> object:
        if isinstance(value, str):
            return wording.printable(value)
        if isinstance(value, tuple):
            return [self._plain(item) for item in value]
        if isinstance(value, parts.Code):
            return {"kind": "Code", "text": wording.printable_lines(value.text)}
        if isinstance(value, parts.Question):
            self.questions.append(value)
            return len(self.questions) - 1
        if not hasattr(value, "__dataclass_fields__"):
            return value
        fields: dict[str, object] = {"kind": type(value).__name__}
        for name, is_raw in _live_fields(value.__class__):
            fields[name] = getattr(value, name) if is_raw else self._plain(getattr(value, name))
        return fields


def to_json(value: object) -> str:
    """Returns JSON as a browser writes it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


@functools.cache
def _live_fields(kind: Any) -> list[tuple[str, bool]]:
    live = (field for field in dataclasses.fields(kind) if field.metadata.get("live", True))
    return [(field.name, "raw" in field.metadata) for field in live]
