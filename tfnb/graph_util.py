"""Working with GraphDef messages."""

from tfnb._src.graphdef.importing import import_graph_def

__all__ = ["import_graph_def"]
