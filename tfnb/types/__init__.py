"""Classes to subclass, and to test against."""

from tfnb.types import experimental

__all__ = ["experimental"]
