"""Python objects in checkpoints."""

from tfnb._src.formats.checkpoints.checkpoint import PythonState

__all__ = ["PythonState"]
