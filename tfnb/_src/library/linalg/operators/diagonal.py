"""Operators that are zero off their diagonal."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.inference import known_value
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import (
    broadcast_to,
    concat,
    ones,
    reshape,
    shape,
    zeros,
)
from tfnb._src.library.arrays.diagonals import diag
from tfnb._src.library.debugging.assertions import assert_non_negative
from tfnb._src.library.linalg.operators.base import (
    Hint,
    LinearOperator,
    always,
    held,
    stacked_shape,
)
from tfnb._src.library.linalg.operators.stored import Triangular
from tfnb._src.library.math import (
    cast,
    minimum,
    sqrt,
)
from tfnb._src.library.math.complex_numbers import conj


class Diagonal(Triangular):
    """A subclass gives `_diag_part`."""

    def _shape_tensor(self) -> Tensor:
        sizes = shape(self._diag_part())
        return concat([sizes, sizes[-1:]], 0)

    def _column(self, adjoint: bool) -> Tensor:
        return (conj(self._diag_part()) if adjoint else self._diag_part())[..., None]

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return self._column(adjoint) * x

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return rhs / self._column(adjoint)

    def _to_dense(self) -> Tensor:
        return diag(self._diag_part())

    def _inverse(self) -> LinearOperator:
        hints = self.is_non_singular, self.is_self_adjoint, self.is_positive_definite
        return LinearOperatorDiag(1 / self._diag_part(), *hints)

    def _cholesky(self) -> LinearOperator:
        return LinearOperatorDiag(sqrt(self._diag_part()), True, True, True)


def _self_adjoint_if_real(values: Any, hint: Hint) -> Hint:
    return hint if values.dtype.is_complex else always(hint, "self-adjoint")


def _sizes(value: Any, rank: int, role: str, is_checked_at_run_time: bool) -> Tensor:
    sizes = convert_to_tensor(value, dtype_hint=dtypes.int32)
    if not sizes.dtype.is_integer:
        raise TypeError(f"`{role}` must be of integers, not {sizes.dtype.name}.")
    known = known_value(sizes.shape.rank == rank and reshape(sizes, [-1])) or []
    if sizes.shape.rank not in (rank, None) or any((size or 0) < 0 for size in known):
        raise ValueError(f"`{role}` must have rank {rank}, and cannot be negative: {value!r}")
    if is_checked_at_run_time:
        assert_non_negative(sizes, f"`{role}` cannot be negative.")
    return cast(sizes, dtypes.int32)


class LinearOperatorDiag(Diagonal):
    """A diagonal matrix.

    >>> tf.linalg.LinearOperatorDiag([1.0, 2.0]).to_dense().numpy().tolist()
    [[1.0, 0.0], [0.0, 2.0]]
    """

    def __init__(
        self,
        diag: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorDiag",
    ) -> None:
        self.diag = held(diag, 1)
        is_self_adjoint = _self_adjoint_if_real(self.diag, is_self_adjoint)
        super().__init__(
            self.diag.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _diag_part(self) -> Tensor:
        return convert_to_tensor(self.diag)


class LinearOperatorScaledIdentity(Diagonal):
    """A number times the identity. A tensor of numbers gives a stack.

    >>> float(tf.linalg.LinearOperatorScaledIdentity(3, 2.0).determinant())
    8.0
    """

    def __init__(
        self,
        num_rows: Any,
        multiplier: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorScaledIdentity",
    ) -> None:
        self.multiplier = held(multiplier, 0)
        self._rows = _sizes(num_rows, 0, "num_rows", assert_proper_shapes)
        is_self_adjoint = _self_adjoint_if_real(self.multiplier, is_self_adjoint)
        super().__init__(
            self.multiplier.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _diag_part(self) -> Tensor:
        return broadcast_to(
            self.multiplier[..., None], concat([shape(self.multiplier), [self._rows]], 0)
        )


class LinearOperatorIdentity(Diagonal):
    """The identity matrix, or a stack of them.

    >>> tf.linalg.LinearOperatorIdentity(2, batch_shape=[5]).shape
    TensorShape([5, 2, 2])
    """

    def __init__(
        self,
        num_rows: Any,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: Hint = True,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = True,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorIdentity",
    ) -> None:
        if not (is_non_singular and is_self_adjoint and is_positive_definite and is_square):
            raise ValueError("All four hints are true of the identity.")
        self._rows = _sizes(num_rows, 0, "num_rows", assert_proper_shapes)
        self._batch = _sizes(
            [] if batch_shape is None else batch_shape, 1, "batch_shape", assert_proper_shapes
        )
        super().__init__(dtype or dtypes.float32, None, True, True, True, True, name)

    def _diag_part(self) -> Tensor:
        return broadcast_to(ones([], self.dtype), concat([self._batch, [self._rows]], 0))

    def _inverse(self) -> LinearOperator:
        return self

    _cholesky = _inverse


class LinearOperatorZeros(Triangular):
    """A matrix of zeros, or a stack of them.

    >>> tf.linalg.LinearOperatorZeros(2).matvec([3.0, 4.0]).numpy()
    array([0., 0.], dtype=float32)
    """

    def __init__(
        self,
        num_rows: Any,
        num_columns: Any = None,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: Hint = False,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = False,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorZeros",
    ) -> None:
        if is_non_singular or is_positive_definite or (is_square and not is_self_adjoint):
            raise ValueError(
                "Zeros are singular, not positive definite, and self-adjoint if square."
            )
        self._rows = _sizes(num_rows, 0, "num_rows", assert_proper_shapes)
        self._columns = _sizes(
            num_rows if num_columns is None else num_columns, 0, "num_columns", assert_proper_shapes
        )
        self._batch = _sizes(
            [] if batch_shape is None else batch_shape, 1, "batch_shape", assert_proper_shapes
        )
        super().__init__(
            dtype or dtypes.float32,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )
        if is_square:
            self.shape[-1:].assert_is_compatible_with(self.shape[-2:-1])

    def _shape_tensor(self) -> Tensor:
        return stacked_shape([self._batch], self._rows, self._columns)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        rows = self._columns if adjoint else self._rows
        return zeros(stacked_shape([self._batch, shape(x)[:-2]], rows, shape(x)[-1]), self.dtype)

    def _diag_part(self) -> Tensor:
        return zeros(concat([self._batch, [minimum(self._rows, self._columns)]], 0), self.dtype)
