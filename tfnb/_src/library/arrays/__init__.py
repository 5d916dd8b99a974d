"""Making, shaping and indexing tensors. `__all__` lists what stands directly under tf."""

from tfnb._src.library.arrays.creation import constant

__all__ = ["constant"]
