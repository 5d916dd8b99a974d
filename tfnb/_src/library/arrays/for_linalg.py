"""The array functions that stand under tf.linalg."""

from tfnb._src.library.arrays.diagonals import (
    band_part,
    diag,
    diag_part,
    eye,
    set_diag,
    tensor_diag,
    tensor_diag_part,
)

__all__ = [
    "band_part",
    "diag",
    "diag_part",
    "eye",
    "set_diag",
    "tensor_diag",
    "tensor_diag_part",
]
