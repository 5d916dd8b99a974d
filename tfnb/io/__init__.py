"""Reading and writing files."""

from tfnb._src.graphdef.files import write_graph

__all__ = ["write_graph"]
