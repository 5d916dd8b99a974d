"""The array functions that stand under tf.linalg."""

from tfnb._src.library.arrays.diagonals import band_part, diag, diag_part, eye

__all__ = ["band_part", "diag", "diag_part", "eye"]
