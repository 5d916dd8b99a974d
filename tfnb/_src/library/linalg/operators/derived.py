"""Operators that are made from others by algebra."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import (
    eye,
    shape,
)
from tfnb._src.library.linalg.functions import det
from tfnb._src.library.linalg.operators.base import (
    Hint,
    LinearOperator,
    always,
    held,
    stacked_shape,
)
from tfnb._src.library.linalg.operators.diagonal import LinearOperatorDiag, LinearOperatorIdentity
from tfnb._src.library.math import (
    abs,
    cast,
    matmul,
)
from tfnb._src.library.math.complex_numbers import conj
from tfnb._src.library.math.powers import log

Hints = tuple[Hint, Hint, Hint, Hint]


def _inherited(source: LinearOperator, *given: Hint) -> Any:
    """The hints of an operator that has the same properties as another."""
    own = (
        source.is_non_singular,
        source.is_self_adjoint,
        source.is_positive_definite,
        source.is_square,
    )
    if any({a, b} == {True, False} for a, b in zip(own, given, strict=True)):
        raise ValueError("The hints contradict those of the operator.")
    return [b if a is None else a for a, b in zip(own, given, strict=True)]


def parts_of(operators: Any) -> list[LinearOperator]:
    parts = list(operators)
    if not parts:
        raise ValueError("There must be at least one operator.")
    if len({part.dtype for part in parts}) > 1:
        raise TypeError(f"The operators must have one dtype, not {[part.dtype for part in parts]}.")
    return parts


def if_all(parts: Sequence[LinearOperator], hint: str, given: Hint) -> Hint:
    """A hint that holds of the whole if it holds of every part."""
    return always(given, hint[3:]) if all(getattr(part, hint) for part in parts) else given


class LinearOperatorAdjoint(LinearOperator):
    """The conjugate transpose of an operator.

    >>> tf.linalg.LinearOperatorFullMatrix([[1.0, 2.0]]).H.shape
    TensorShape([2, 1])
    """

    def __init__(
        self,
        operator: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        hints: Hints = _inherited(
            operator, is_non_singular, is_self_adjoint, is_positive_definite, is_square
        )
        super().__init__(operator.dtype, None, *hints, name=name or f"{operator.name}_adjoint")

    def _shape_tensor(self) -> Tensor:
        sizes = self.operator.shape_tensor()
        return stacked_shape([sizes[:-2]], sizes[-1], sizes[-2])

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.matmul(x, adjoint=not adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.solve(rhs, adjoint=not adjoint)

    def _determinant(self) -> Tensor:
        return conj(self.operator.determinant())

    def _log_abs_determinant(self) -> Tensor:
        return self.operator.log_abs_determinant()


class LinearOperatorInversion(LinearOperator):
    """The inverse of an operator: it multiplies by solving.

    >>> tf.linalg.LinearOperatorFullMatrix([[4.0]]).inverse().to_dense().numpy()
    array([[0.25]], dtype=float32)
    """

    def __init__(
        self,
        operator: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        is_non_singular, is_square = (
            always(is_non_singular, "non-singular"),
            always(is_square, "square"),
        )
        hints: Hints = _inherited(
            operator, is_non_singular, is_self_adjoint, is_positive_definite, is_square
        )
        super().__init__(operator.dtype, None, *hints, name=name or f"{operator.name}_inv")

    def _shape_tensor(self) -> Tensor:
        return self.operator.shape_tensor()

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.solve(x, adjoint=adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.matmul(rhs, adjoint=adjoint)

    def _determinant(self) -> Tensor:
        return 1 / self.operator.determinant()

    def _log_abs_determinant(self) -> Tensor:
        return -self.operator.log_abs_determinant()

    def _inverse(self) -> LinearOperator:
        return self.operator


class LinearOperatorComposition(LinearOperator):
    """The product of operators. The last is applied first.

    >>> double = tf.linalg.LinearOperatorDiag([2.0])
    >>> tf.linalg.LinearOperatorComposition([double] * 3).to_dense().numpy()
    array([[8.]], dtype=float32)
    """

    def __init__(
        self,
        operators: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operators = parts = parts_of(operators)
        for left, right in itertools.pairwise(parts):
            left.shape[-1:].assert_is_compatible_with(right.shape[-2:-1])
        is_non_singular = if_all(parts, "is_non_singular", is_non_singular)
        super().__init__(
            parts[0].dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name or "_o_".join(part.name for part in parts),
        )

    def _shape_tensor(self) -> Tensor:
        sizes = [part.shape_tensor() for part in self.operators]
        return stacked_shape([each[:-2] for each in sizes], sizes[0][-2], sizes[-1][-1])

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        for part in self.operators if adjoint else self.operators[::-1]:
            x = part.matmul(x, adjoint=adjoint)
        return x

    @property
    def _has_square_parts(self) -> bool:
        return all(part.is_square for part in self.operators)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        if not self._has_square_parts:
            return super()._solve(rhs, adjoint)
        for part in self.operators[::-1] if adjoint else self.operators:
            rhs = part.solve(rhs, adjoint=adjoint)
        return rhs

    def _determinant(self) -> Tensor:
        if not self._has_square_parts:
            return super()._determinant()
        return functools.reduce(operator.mul, [part.determinant() for part in self.operators])

    def _log_abs_determinant(self) -> Tensor:
        if not self._has_square_parts:
            return super()._log_abs_determinant()
        return functools.reduce(operator.add, [p.log_abs_determinant() for p in self.operators])


class LinearOperatorLowRankUpdate(LinearOperator):
    """`base_operator + u @ diag(diag_update) @ adjoint(v)`, where `v` is `u` by default.

    >>> base = tf.linalg.LinearOperatorIdentity(2)
    >>> tf.linalg.LinearOperatorLowRankUpdate(base, [[1.0], [2.0]]).to_dense().numpy().tolist()
    [[2.0, 2.0], [2.0, 5.0]]
    """

    def __init__(
        self,
        base_operator: Any,
        u: Any,
        diag_update: Any = None,
        v: Any = None,
        is_diag_update_positive: Hint = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowRankUpdate",
    ) -> None:
        self.base_operator, self.u = base_operator, held(u, 2)
        self.v = self.u if v is None else held(v, 2)
        self.diag_update = None if diag_update is None else held(diag_update, 1)
        self.is_diag_update_positive = (
            always(is_diag_update_positive, "positive")
            if diag_update is None
            else is_diag_update_positive
        )
        self.diag_operator: LinearOperator = (
            LinearOperatorIdentity(shape(self.u)[-1], dtype=self.u.dtype)
            if diag_update is None
            else LinearOperatorDiag(self.diag_update)
        )
        parts_of([base_operator, self.u, self.v, self.diag_operator])
        self.u.shape[-2:].assert_is_compatible_with([base_operator.shape[-2], self.v.shape[-1]])
        if base_operator.is_self_adjoint and v is None and not self.u.dtype.is_complex:
            is_self_adjoint = always(is_self_adjoint, "self-adjoint")
            if base_operator.is_positive_definite and self.is_diag_update_positive:
                is_positive_definite = always(is_positive_definite, "positive definite")
        super().__init__(
            base_operator.dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )

    def _shape_tensor(self) -> Tensor:
        sizes = self.base_operator.shape_tensor()
        others = [shape(self.u), shape(self.v), self.diag_operator.shape_tensor()]
        return stacked_shape([each[:-2] for each in (sizes, *others)], sizes[-2], sizes[-1])

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        left, right = (self.v, self.u) if adjoint else (self.u, self.v)
        inner = self.diag_operator.matmul(matmul(right, x, adjoint_a=True), adjoint=adjoint)
        return self.base_operator.matmul(x, adjoint=adjoint) + matmul(left, inner)

    def _small_determinant(self) -> Tensor:
        """By what factor the update changes the determinant. It is that of a matrix of its rank."""
        through_base = matmul(self.v, self.base_operator.solve(self.u), adjoint_a=True)
        inner = self.diag_operator.matmul(through_base)
        return det(inner + eye(shape(inner)[-1], dtype=self.dtype))

    def _determinant(self) -> Tensor:
        return self.base_operator.determinant() * self._small_determinant()

    def _log_abs_determinant(self) -> Tensor:
        change = cast(log(abs(self._small_determinant())), self.dtype)
        return self.base_operator.log_abs_determinant() + change
