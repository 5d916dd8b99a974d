"""Operators that are made of blocks."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import (
    concat,
    reshape,
    shape,
    split,
    stack,
)
from tfnb._src.library.linalg import systems
from tfnb._src.library.linalg.operators.base import (
    Hint,
    LinearOperator,
    always,
    stacked_shape,
)
from tfnb._src.library.linalg.operators.derived import if_all, parts_of
from tfnb._src.library.math import cast
from tfnb._src.library.math.products import matrix_transpose


def _kept_by_parts(parts: Sequence[LinearOperator], *hints: Hint) -> tuple[Hint, Hint, Hint]:
    names = "is_non_singular", "is_self_adjoint", "is_positive_definite"
    first, second, third = (if_all(parts, *pair) for pair in zip(names, hints, strict=True))
    return first, second, third


def _joined_rows(blocks: Sequence[Tensor]) -> Tensor:
    widest = functools.reduce(systems.with_batch_of, blocks)
    return concat([systems.with_batch_of(block, widest) for block in blocks], -2)


class Blockwise(LinearOperator):
    """An operator that is zero above its diagonal blocks."""

    _diagonal: list[LinearOperator]
    _parts: list[LinearOperator]

    def _shape_tensor(self) -> Tensor:
        rows, columns = (
            sum(part.shape_tensor()[axis] for part in self._diagonal) for axis in (-2, -1)
        )
        return stacked_shape([part.batch_shape_tensor() for part in self._parts], rows, columns)

    def _split(self, x: Tensor, axis: int) -> list[Tensor]:
        return split(x, stack([part.shape_tensor()[axis] for part in self._diagonal]), -2)

    def _determinant(self) -> Tensor:
        return functools.reduce(operator.mul, [part.determinant() for part in self._diagonal])

    def _log_abs_determinant(self) -> Tensor:
        return functools.reduce(operator.add, [p.log_abs_determinant() for p in self._diagonal])


class LinearOperatorBlockDiag(Blockwise):
    """Operators along the diagonal, and zeros elsewhere.

    >>> blocks = [tf.linalg.LinearOperatorDiag([value]) for value in (2.0, 3.0)]
    >>> tf.linalg.LinearOperatorBlockDiag(blocks).to_dense().numpy().tolist()
    [[2.0, 0.0], [0.0, 3.0]]
    """

    def __init__(
        self,
        operators: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str | None = None,
    ) -> None:
        self.operators = self._diagonal = self._parts = parts = parts_of(operators)
        hints = _kept_by_parts(parts, is_non_singular, is_self_adjoint, is_positive_definite)
        is_square = is_square if all(part.is_square for part in parts) else None
        name = name or "_ds_".join(part.name for part in parts)
        super().__init__(parts[0].dtype, None, *hints, is_square=is_square, name=name)

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        pairs = zip(self.operators, self._split(x, -2 if adjoint else -1), strict=True)
        return _joined_rows([part.matmul(rows, adjoint=adjoint) for part, rows in pairs])

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        pairs = zip(self.operators, self._split(rhs, -1), strict=True)
        return _joined_rows([part.solve(rows, adjoint=adjoint) for part, rows in pairs])


class LinearOperatorBlockLowerTriangular(Blockwise):
    """Rows of operators, of which the first has one, the second two, and so on.

    >>> a, b, c = (tf.linalg.LinearOperatorDiag([value]) for value in (1.0, 2.0, 3.0))
    >>> tf.linalg.LinearOperatorBlockLowerTriangular([[a], [b, c]]).to_dense().numpy().tolist()
    [[1.0, 0.0], [2.0, 3.0]]
    """

    def __init__(
        self,
        operators: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorBlockLowerTriangular",
    ) -> None:
        self.operators = rows = [list(row) for row in operators]
        if any(len(row) != count for count, row in enumerate(rows, 1)):
            raise ValueError(f"Row n must have n operators, not {[len(row) for row in rows]}.")
        self._parts, self._diagonal = parts_of(itertools.chain(*rows)), [row[-1] for row in rows]
        for row in rows:
            for part, above in zip(row, self._diagonal, strict=False):
                part.shape[-2:].assert_is_compatible_with([row[-1].shape[-1], above.shape[-2]])
        is_non_singular = if_all(self._diagonal, "is_non_singular", is_non_singular)
        super().__init__(
            rows[0][0].dtype,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            always(is_square, "square"),
            name,
        )

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        pieces, sums = self._split(x, -1), [0] * len(self.operators)
        for i, row in enumerate(self.operators):
            for j, part in enumerate(row):
                target, source = (j, i) if adjoint else (i, j)
                sums[target] += part.matmul(pieces[source], adjoint=adjoint)
        return _joined_rows(list(map(convert_to_tensor, sums)))


class LinearOperatorKronecker(LinearOperator):
    """The Kronecker product of operators: each element of the first times all of the next.

    >>> factors = [tf.linalg.LinearOperatorFullMatrix([[1.0, value]]) for value in (10.0, 2.0)]
    >>> tf.linalg.LinearOperatorKronecker(factors).to_dense().numpy().tolist()
    [[1.0, 2.0, 10.0, 20.0]]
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
        hints = _kept_by_parts(parts, is_non_singular, is_self_adjoint, is_positive_definite)
        name = name or "_x_".join(part.name for part in parts)
        super().__init__(parts[0].dtype, None, *hints, is_square=is_square, name=name)

    def _shape_tensor(self) -> Tensor:
        sizes = [part.shape_tensor() for part in self.operators]
        rows, columns = (math.prod(each[axis] for each in sizes) for axis in (-2, -1))
        return stacked_shape([each[:-2] for each in sizes], rows, columns)

    def _through_each(self, x: Tensor, method: str, adjoint: bool) -> Tensor:
        # The rows of x are a grid with an axis for each factor. Each acts on the first axis, which
        # then moves to the back, so that in the end only the columns of x are out of place.
        def regrouped(x: Tensor, rows: Any) -> Tensor:
            return reshape(
                x, stacked_shape([shape(x)[:-2]], rows, shape(x)[-2] * shape(x)[-1] // rows)
            )

        columns = shape(x)[-1]
        for part in self.operators:
            x = regrouped(x, part.shape_tensor()[-2 if adjoint else -1])
            x = matrix_transpose(getattr(part, method)(x, adjoint=adjoint))
        return matrix_transpose(regrouped(x, columns))

    def _matmul(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return self._through_each(x, "matmul", adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self._through_each(rhs, "solve", adjoint)

    def _repeats(self, part: LinearOperator) -> Tensor:
        """How many times a square factor stands in the product."""
        return cast(self.shape_tensor()[-1] // part.shape_tensor()[-1], self.dtype)

    def _determinant(self) -> Tensor:
        if not all(part.is_square for part in self.operators):
            return super()._determinant()
        powers = [part.determinant() ** self._repeats(part) for part in self.operators]
        return functools.reduce(operator.mul, powers)

    def _log_abs_determinant(self) -> Tensor:
        if not all(part.is_square for part in self.operators):
            return super()._log_abs_determinant()
        terms = [part.log_abs_determinant() * self._repeats(part) for part in self.operators]
        return functools.reduce(operator.add, terms)
