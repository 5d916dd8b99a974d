"""Help for writing tests."""

from tfnb._src.library.functional.gradient_checking import compute_gradient

__all__ = ["compute_gradient"]
