"""Arithmetic, reductions and linear algebra. `__all__` lists what also stands directly under tf."""

from tfnb._src.library.math.arithmetic import add, multiply, subtract
from tfnb._src.library.math.casting import cast
from tfnb._src.library.math.products import matmul
from tfnb._src.library.math.reductions import reduce_sum

__all__ = ["add", "cast", "matmul", "multiply", "reduce_sum", "subtract"]
