"""Matrix products, norms and diagonals."""

from tfnb._src.library.arrays import for_linalg as _arrays
from tfnb._src.library.arrays.for_linalg import *
from tfnb._src.library.math.contraction import einsum
from tfnb._src.library.math.norms import global_norm, l2_normalize, norm
from tfnb._src.library.math.products import (
    adjoint,
    matmul,
    matrix_transpose,
    matvec,
    tensordot,
    trace,
)

__all__ = [
    "adjoint",
    "einsum",
    "global_norm",
    "l2_normalize",
    "matmul",
    "matrix_transpose",
    "matvec",
    "norm",
    "tensordot",
    "trace",
]
__all__ += _arrays.__all__
