"""Sets along the last axis of a tensor."""

from tfnb._src.library.arrays.sets import difference, intersection, size, union

__all__ = ["difference", "intersection", "size", "union"]
