"""What the front end is sent: its own code, and a tree of parts as JSON."""

from __future__ import annotations

import dataclasses
import functools
import json
from pathlib import Path

from tfnb.notebook._views import parts, wording

_STATIC = Path(__file__).parents[2] / "static"


@functools.cache
def script(name: str) -> str:
    """Returns a file built from `extension/`."""
    return (_STATIC / name).read_text(encoding="utf-8")


def encode(inspector: parts.Inspector) -> str:
    """Returns JSON in which each part is an object that names its class as `kind`."""
    return json.dumps(_plain(inspector), separators=(",", ":"), allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, str):
        return wording.printable(value)
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, parts.Code):
        return {"kind": "Code", "text": wording.printable_lines(value.text)}
    if not dataclasses.is_dataclass(value):
        return value
    fields = {
        field.name: _plain(getattr(value, field.name))
        for field in dataclasses.fields(value)
        if field.metadata.get("live", True)
    }
    if isinstance(value, parts.Drawing):
        fields["svg"] = value.svg
    return {"kind": type(value).__name__, **fields}
