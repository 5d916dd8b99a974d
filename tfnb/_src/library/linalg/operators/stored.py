"""Operators that hold their whole matrix, or a triangle of it."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import (
    shape,
)
from tfnb._src.library.arrays.diagonals import band_part
from tfnb._src.library.linalg import systems
from tfnb._src.library.linalg.operators.base import (
    Hint,
    LinearOperator,
    always,
    held,
)
from tfnb._src.library.math import (
    cast,
    matmul,
    reduce_prod,
    reduce_sum,
)
from tfnb._src.library.math.powers import log


def _stored_matrix(matrix: Any) -> Any:
    matrix = held(matrix, 2)
    if matrix.dtype not in dtypes.INEXACT:
        raise TypeError(f"An operator's matrix must be of floats, not {matrix.dtype.name}.")
    return matrix


class LinearOperatorFullMatrix(LinearOperator):
    """Any matrix, as an operator.

    >>> tf.linalg.LinearOperatorFullMatrix([[1.0, 2.0]]).matvec([3.0, 4.0]).numpy()
    array([11.], dtype=float32)
    """

    def __init__(
        self,
        matrix: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorFullMatrix",
    ) -> None:
        self.matrix = _stored_matrix(matrix)
        super().__init__(
            self.matrix.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )

    def _shape_tensor(self) -> Tensor:
        return shape(self.matrix)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return matmul(self.matrix, x, adjoint_a=adjoint)

    def _to_dense(self) -> Tensor:
        return convert_to_tensor(self.matrix)


class Triangular(LinearOperator):
    """An operator whose determinant is the product of its diagonal."""

    def _determinant(self) -> Tensor:
        return reduce_prod(self._diag_part(), -1)

    def _log_abs_determinant(self) -> Tensor:
        return cast(reduce_sum(log(abs(self._diag_part())), -1), self.dtype)

    def _eigvals(self) -> Tensor:
        return self._diag_part()


class LinearOperatorLowerTriangular(Triangular):
    """The lower triangle of a square matrix. The rest of it is ignored.

    >>> tf.linalg.LinearOperatorLowerTriangular([[1.0, 2], [3, 4]]).to_dense().numpy().tolist()
    [[1.0, 0.0], [3.0, 4.0]]
    """

    def __init__(
        self,
        tril: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowerTriangular",
    ) -> None:
        self.tril = held(tril, 2)
        super().__init__(
            self.tril.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _shape_tensor(self) -> Tensor:
        return shape(self.tril)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return matmul(self._to_dense(), x, adjoint_a=adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return systems.triangular_solve(self.tril, rhs, adjoint=adjoint)

    def _to_dense(self) -> Tensor:
        return band_part(self.tril, -1, 0)
