"""The passes that simplify a graph before it runs."""

from tfnb._src.devices.tuning import get_jit, set_jit
from tfnb._src.execution.optimizer import get_experimental_options, set_experimental_options

__all__ = ["get_experimental_options", "get_jit", "set_experimental_options", "set_jit"]
