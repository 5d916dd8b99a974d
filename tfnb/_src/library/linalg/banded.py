"""Matrices that are given by a few of their diagonals."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arguments import bad_argument
from tfnb._src.library.arrays import concat, stack, zeros_like
from tfnb._src.library.arrays.diagonals import diag, diag_part
from tfnb._src.library.linalg.systems import triangular_solve
from tfnb._src.library.math import add_n
from tfnb._src.library.math.complex_numbers import conj
from tfnb._src.library.math.products import matrix_transpose
from tfnb._src.ops.linalg.matrices import matrices, square
from tfnb._src.ops.linalg.tridiagonal import TridiagonalSolve, neighbours


def compact(diagonals: Any, diagonals_format: str) -> Tensor:
    """Three diagonals as rows. The upper one ends in a spare element, and the lower starts so."""
    if diagonals_format == "compact":
        rows = convert_to_tensor(diagonals)
        if matrices(rows.shape)[-2] not in (3, None):
            raise ValueError(f"Expected three diagonals, not the shape {rows.shape}.")
        return rows
    if diagonals_format == "matrix":
        matrix = convert_to_tensor(diagonals)
        if square(matrix.shape)[-1] == 1:
            return concat([zeros_like(matrix), matrix, zeros_like(matrix)], -2)
        return diag_part(matrix, k=(-1, 1), align="LEFT_RIGHT")
    if diagonals_format != "sequence":
        raise ValueError(
            f'The format must be "compact", "sequence" or "matrix": {diagonals_format!r}'
        )
    if not isinstance(diagonals, (list, tuple)) or len(diagonals) != 3:
        raise ValueError("A sequence of diagonals must be the upper, the main and the lower one.")
    upper, main, lower = map(convert_to_tensor, diagonals)
    spare, short = zeros_like(main[..., :1]), None if main.shape[-1] is None else main.shape[-1] - 1
    upper = concat([upper, spare], -1) if short is not None and upper.shape[-1] == short else upper
    lower = concat([spare, lower], -1) if short is not None and lower.shape[-1] == short else lower
    main.shape.merge_with(upper.shape).assert_is_compatible_with(lower.shape)
    return stack([upper, main, lower], -2)


@overloadable
def tridiagonal_solve(
    diagonals: Any,
    rhs: Any,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
    perturb_singular: bool = False,
) -> Tensor:
    """`solve` for a matrix of three diagonals, in linear time. `rhs` may be a vector.

    The diagonals, from the top, are three rows ("compact"), a "sequence", or those of a "matrix".

    >>> tf.linalg.tridiagonal_solve([[1.0, 0.0], [2.0, 1.0], [0.0, 0.0]], [5.0, 1.0]).numpy()
    array([2., 1.], dtype=float32)
    """
    if perturb_singular:
        raise NotImplementedError("tfnb does not have `perturb_singular`.")
    rows, rhs = compact(diagonals, diagonals_format), convert_to_tensor(rhs)
    is_vector = rows.shape.rank is not None and rhs.shape.rank == rows.shape.rank - 1
    columns = rhs[..., None] if is_vector else matrix_transpose(rhs) if transpose_rhs else rhs
    rows.shape.assert_is_compatible_with(
        columns.shape[:-2].concatenate([3, matrices(columns.shape)[-2]])
    )
    columns = conj(columns) if conjugate_rhs else columns
    solution = TridiagonalSolve(rows, columns, partial_pivoting=partial_pivoting, name=name)
    return solution[..., 0] if is_vector else solution


@overloadable
def tridiagonal_matmul(
    diagonals: Any, rhs: Any, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """A matrix of three diagonals, given as for `tridiagonal_solve`, times another matrix.

    >>> tf.linalg.tridiagonal_matmul([[1, 0], [2, 1], [0, 0]], [[2], [1]]).numpy().tolist()
    [[5], [1]]
    """
    with name_scope(name or "TridiagonalMatMul"):
        rows, rhs = compact(diagonals, diagonals_format), convert_to_tensor(rhs)
        if rhs.shape.rank in (0, 1) or not rhs.shape[-2:-1].is_compatible_with(rows.shape[-1:]):
            raise bad_argument(f"Diagonals of shape {rows.shape} cannot multiply {rhs.shape}.")
        return add_n([rows[..., i, :, None] * x for i, x in enumerate(neighbours(rhs))])


@overloadable
def banded_triangular_solve(
    bands: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`triangular_solve`, given the band as `diag_part` makes it with `align="LEFT_RIGHT"`.

    >>> tf.linalg.banded_triangular_solve([[2.0, 1.0], [0.0, 1.0]], [[4.0], [3.0]]).numpy().tolist()
    [[2.0], [1.0]]
    """
    with name_scope(name or "banded_triangular_solve"):
        bands = convert_to_tensor(bands)
        count = None if bands.shape.rank in (0, 1) else bands.shape[-2]
        if not count:
            raise bad_argument(
                f"The number of diagonals must be known from the shape {bands.shape}."
            )
        band = (1 - count, 0) if lower else (0, count - 1)
        matrix = diag(bands[..., 0, :] if count == 1 else bands, k=band, align="LEFT_RIGHT")
        return triangular_solve(matrix, rhs, lower, adjoint)
