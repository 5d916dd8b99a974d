"""Graphs and functions as TensorFlow's messages and back, and the library of functions."""

from tfnb._src.core import hooks
from tfnb._src.graphdef import exporting, library, list_twins, op_defs, op_twins

__all__ = ["connect", "list_twins", "op_twins"]  # importing the twins registers them


def connect() -> None:
    """Lets graphs, nodes and concrete functions give their messages."""
    hooks.graph_def = exporting.graph_def
    hooks.node_def = exporting.node_def
    hooks.op_def = op_defs.op_def
    hooks.function_def = library.function_def
