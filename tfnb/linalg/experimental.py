"""Iterative solvers."""

from tfnb._src.library.linalg.iterative import conjugate_gradient

__all__ = ["conjugate_gradient"]
