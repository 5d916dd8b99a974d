"""Operators whose matrix follows a pattern, and so is given by a vector or three."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import (
    broadcast_to,
    concat,
    gather,
    get_static_value,
    shape,
)
from tfnb._src.library.linalg import banded, systems
from tfnb._src.library.linalg.operators.base import (
    Hint,
    LinearOperator,
    always,
    held,
)
from tfnb._src.library.math import (
    argsort,
    matmul,
    range,
)
from tfnb._src.library.math.norms import l2_normalize
from tfnb._src.ops.linalg.tridiagonal import of_adjoint


def _square_of(vector: Any) -> Tensor:
    return concat([shape(vector), shape(vector)[-1:]], 0)


class LinearOperatorHouseholder(LinearOperator):
    """The reflection in the plane that is normal to a vector.

    >>> tf.linalg.LinearOperatorHouseholder([1.0, 0.0]).matvec([3.0, 4.0]).numpy()
    array([-3.,  4.], dtype=float32)
    """

    def __init__(
        self,
        reflection_axis: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorHouseholder",
    ) -> None:
        if is_positive_definite:
            raise ValueError("A reflection is never positive definite.")
        self.reflection_axis = held(reflection_axis, 1)
        hints = (
            always(is_non_singular, "non-singular"),
            always(is_self_adjoint, "self-adjoint"),
            False,
        )
        super().__init__(
            self.reflection_axis.dtype, None, *hints, always(is_square, "square"), name
        )

    def _shape_tensor(self) -> Tensor:
        return _square_of(self.reflection_axis)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        normal = l2_normalize(self.reflection_axis, -1)[..., None]
        return x - 2 * normal * matmul(normal, x, adjoint_a=True)

    _solve = _matmul  # type: ignore[assignment]


class LinearOperatorPermutation(LinearOperator):
    """Reorders rows: row `i` of a product is row `perm[i]` of the other factor.

    >>> tf.linalg.LinearOperatorPermutation([2, 0, 1]).matvec([10.0, 20.0, 30.0]).numpy()
    array([30., 10., 20.], dtype=float32)
    """

    def __init__(
        self,
        perm: Any,
        dtype: Any = dtypes.float32,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorPermutation",
    ) -> None:
        self.perm = held(perm, 1)
        if not self.perm.dtype.is_integer:
            raise TypeError(f"`perm` must be of integers, not {self.perm.dtype.name}.")
        order = get_static_value(self.perm)
        if order is not None and (np.sort(order) != np.arange(order.shape[-1])).any():
            raise ValueError("`perm` must hold each number below its length exactly once.")
        always(is_non_singular, "non-singular")
        super().__init__(
            dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _shape_tensor(self) -> Tensor:
        return _square_of(self.perm)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        order = argsort(self.perm) if adjoint else convert_to_tensor(self.perm)
        return systems.rows_in_order(systems.with_batch_of(x, order[..., None]), order)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self._matmul(rhs, not adjoint)


class LinearOperatorToeplitz(LinearOperator):
    """A matrix that is constant along each diagonal, given its first column and row.

    >>> tf.linalg.LinearOperatorToeplitz([1.0, 2.0], [1.0, 3.0]).to_dense().numpy().tolist()
    [[1.0, 3.0], [2.0, 1.0]]
    """

    def __init__(
        self,
        col: Any,
        row: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorToeplitz",
    ) -> None:
        self.col, self.row = held(col, 1), held(row, 1)
        self.col.shape[-1:].assert_is_compatible_with(self.row.shape[-1:])
        super().__init__(
            self.col.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _shape_tensor(self) -> Tensor:
        return _square_of(self.col + self.row)

    def _to_dense(self) -> Tensor:
        sizes = self._shape_tensor()
        column, row = (broadcast_to(x, sizes[:-1]) for x in (self.col, self.row))
        diagonals, steps = concat([row[..., :0:-1], column], -1), range(sizes[-1])
        return gather(diagonals, steps[:, None] + steps[::-1], axis=-1)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return matmul(self._to_dense(), x, adjoint_a=adjoint)


class LinearOperatorTridiag(LinearOperator):
    """A matrix of three diagonals, given as for `tf.linalg.tridiagonal_solve`.

    >>> tf.linalg.LinearOperatorTridiag([[1.0, 0], [2, 3], [0, 4]]).matvec([1.0, 1.0]).numpy()
    array([3., 7.], dtype=float32)
    """

    def __init__(
        self,
        diagonals: Any,
        diagonals_format: str = "compact",
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorTridiag",
    ) -> None:
        is_sequence = diagonals_format == "sequence"
        self.diagonals = [held(x, 1) for x in diagonals] if is_sequence else held(diagonals, 2)
        self.diagonals_format = diagonals_format
        super().__init__(
            self._rows(False).dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )

    def _rows(self, adjoint: bool) -> Tensor:
        rows = banded.compact(self.diagonals, self.diagonals_format)
        return of_adjoint(rows) if adjoint else rows

    def _shape_tensor(self) -> Tensor:
        return _square_of(self._rows(False)[..., 0, :])

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return banded.tridiagonal_matmul(self._rows(adjoint), x)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        rows = systems.with_batch_of(self._rows(adjoint), rhs)
        return banded.tridiagonal_solve(rows, systems.with_batch_of(rhs, rows))
