"""Refusing an argument as an op would."""

from tfnb._src.base import errors
from tfnb._src.core.context import executing_eagerly


def bad_argument(problem: str) -> Exception:
    """A kernel's error in eager code, and a shape rule's while a graph is being built."""
    return errors.invalid_argument(problem) if executing_eagerly() else ValueError(problem)
