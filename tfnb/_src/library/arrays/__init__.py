"""Making, shaping and indexing tensors. `__all__` lists what stands directly under tf."""

from tfnb._src.library.arrays.creation import constant, fill, ones, ones_like, zeros, zeros_like
from tfnb._src.library.arrays.gathering import gather
from tfnb._src.library.arrays.identity import identity, stop_gradient
from tfnb._src.library.arrays.indexing import newaxis
from tfnb._src.library.arrays.joining import concat, split, stack, unstack
from tfnb._src.library.arrays.measuring import rank, shape, size
from tfnb._src.library.arrays.reshaping import (
    broadcast_to,
    expand_dims,
    reshape,
    squeeze,
    transpose,
)

__all__ = [
    "broadcast_to",
    "concat",
    "constant",
    "expand_dims",
    "fill",
    "gather",
    "identity",
    "newaxis",
    "ones",
    "ones_like",
    "rank",
    "reshape",
    "shape",
    "size",
    "split",
    "squeeze",
    "stack",
    "stop_gradient",
    "transpose",
    "unstack",
    "zeros",
    "zeros_like",
]
