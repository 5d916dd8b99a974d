"""The passes that simplify a graph before it runs."""

from tfnb._src.execution.optimizer import get_experimental_options, set_experimental_options

__all__ = ["get_experimental_options", "set_experimental_options"]
