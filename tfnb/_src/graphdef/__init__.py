"""Graphs and functions as TensorFlow's messages and back, and the library of functions."""

from tfnb._src.core import hooks
from tfnb._src.graphdef import batch_norm_twins, exporting, library, list_twins, op_defs, op_twins

# Importing the twins registers them.
__all__ = ["batch_norm_twins", "connect", "list_twins", "op_twins"]


def connect() -> None:
    """Lets graphs, nodes and concrete functions give their messages."""
    hooks.graph_def = exporting.graph_def_of_any
    hooks.node_def = exporting.node_def
    hooks.op_def = op_defs.op_def
    hooks.function_def = library.function_def
