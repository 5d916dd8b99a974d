"""What a GraphDef may call its nodes and arguments."""

from __future__ import annotations

import re

NODE_NAME = re.compile(r"[A-Za-z0-9._][A-Za-z0-9_./>-]*")


def node_name(name: str) -> str:
    """The nearest name that TensorFlow accepts. It keeps those that start with _ for itself."""
    name = re.sub(r"[^A-Za-z0-9_./>-]", "_", name)
    return name if re.match(r"[A-Za-z0-9.]", name) else f"n{name}"


def argument_name(name: str) -> str:
    name = re.sub(r"[^a-z0-9_]", "_", name.lower())
    return name if re.match(r"[a-z]", name) else f"arg{name}"


class Namespace:
    """Hands out each name once, and numbers it for whoever asks again."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._counts:
            self._counts[wanted] += 1
            name = f"{wanted}_{self._counts[wanted]}"
        self._counts[name] = 0
        return name
