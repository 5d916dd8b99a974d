"""Finding out where the time goes."""

from tfnb.profiler import experimental

__all__ = ["experimental"]
