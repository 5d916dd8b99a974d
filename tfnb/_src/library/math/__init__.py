"""Arithmetic, reductions and linear algebra. `__all__` lists what also stands directly under tf."""

from tfnb._src.library.math.arithmetic import add, multiply, subtract
from tfnb._src.library.math.reductions import reduce_sum

__all__ = ["add", "multiply", "reduce_sum", "subtract"]
