"""Resources of your own in a SavedModel."""

from tfnb._src.values.resources import TrackableResource

__all__ = ["TrackableResource"]
