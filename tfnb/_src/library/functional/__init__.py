"""Functions that take functions: mapping, vectorising, wrapping gradients, calling Python."""

# Importing registers the rule. It builds a map itself, so the module of the op cannot hold it.
from tfnb._src.control import map_gradient as map_gradient
from tfnb._src.library.functional.callbacks import numpy_function, py_function
from tfnb._src.library.functional.gradient_registry import RegisterGradient, no_gradient
from tfnb._src.library.functional.gradient_wrappers import grad_pass_through, recompute_grad
from tfnb._src.library.functional.sequences import foldl, foldr, map_fn, scan
from tfnb._src.library.functional.vectorized import vectorized_map

__all__ = [
    "RegisterGradient",
    "foldl",
    "foldr",
    "grad_pass_through",
    "map_fn",
    "no_gradient",
    "numpy_function",
    "py_function",
    "recompute_grad",
    "scan",
    "vectorized_map",
]
