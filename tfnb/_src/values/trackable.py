"""Objects that know which of their attributes hold state."""

from __future__ import annotations


class Trackable:
    """An object that a checkpoint can reach, and that names the trackables it holds."""

    def _trackable_children(self) -> dict[str, Trackable]:
        return {}
