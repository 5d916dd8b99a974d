"""Determinants, and functions of a square matrix as a whole."""

from __future__ import annotations

import collections
import math
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arguments import bad_argument
from tfnb._src.library.arrays import stop_gradient, where
from tfnb._src.library.arrays.diagonals import diag_part
from tfnb._src.library.control_flow import while_loop
from tfnb._src.library.linalg.decompositions import cholesky
from tfnb._src.library.linalg.systems import identity_like, solve
from tfnb._src.library.math import cast, maximum, reduce_any, reduce_max, reduce_sum
from tfnb._src.library.math.comparison import is_finite
from tfnb._src.library.math.complex_numbers import real
from tfnb._src.library.math.powers import log
from tfnb._src.library.math.rounding import ceil
from tfnb._src.ops.linalg import functions, solving

LogMatrixDeterminant = collections.namedtuple("LogMatrixDeterminant", "sign log_abs_determinant")

# A ratio of two polynomials of this degree is exp to double precision, up to a norm of 2.
_DEGREE, _LARGEST_NORM = 9, 2.0
_PADE = [math.comb(_DEGREE, k) / math.perm(2 * _DEGREE, k) for k in range(_DEGREE + 1)]


@overloadable
def det(input: Any, name: str | None = None) -> Tensor:
    """The determinant of each matrix.

    >>> float(tf.linalg.det([[2.0, 1.0], [0.0, 3.0]]))
    6.0
    """
    return solving.MatrixDeterminant(input, name=name)


@overloadable
def slogdet(input: Any, name: str | None = None) -> LogMatrixDeterminant:
    """The sign of the determinant and the logarithm of its size, which does not overflow.

    >>> float(tf.linalg.slogdet([[0.0, 1.0], [1.0, 0.0]]).sign)
    -1.0
    """
    return LogMatrixDeterminant(*solving.LogMatrixDeterminant(input, name=name))


@overloadable
def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """The logarithm of the determinant of a positive definite matrix.

    >>> float(tf.linalg.logdet(tf.eye(3)))
    0.0
    """
    with name_scope(name or "logdet"):
        return 2 * reduce_sum(log(real(diag_part(cholesky(matrix)))), -1)


@overloadable
def sqrtm(input: Any, name: str | None = None) -> Tensor:
    """The principal square root. A real matrix with a negative eigenvalue gives NaNs.

    >>> tf.linalg.sqrtm([[4.0, 5.0], [0.0, 9.0]]).numpy().tolist()
    [[2.0, 1.0], [0.0, 3.0]]
    """
    return functions.MatrixSquareRoot(input, name=name)


@overloadable
def logm(input: Any, name: str | None = None) -> Tensor:
    """The principal logarithm of a complex matrix.

    >>> tf.linalg.logm([[1j]]).numpy().round(2)
    array([[0.+1.57j]])
    """
    return functions.MatrixLogarithm(input, name=name)


@overloadable
def expm(input: Any, name: str | None = None) -> Tensor:
    """The exponential of each matrix: that of a small fraction of it, squared again and again.

    >>> tf.linalg.expm([[0.0, 3.0], [0.0, 0.0]]).numpy().tolist()
    [[1.0, 3.0], [0.0, 1.0]]
    """
    with name_scope(name or "matrix_exponential"):
        x = convert_to_tensor(input)
        if x.dtype not in dtypes.INEXACT or x.shape.rank in (0, 1):
            raise bad_argument(
                f"Expected matrices of floats, not {x.dtype.name} of shape {x.shape}."
            )
        norm = stop_gradient(reduce_max(reduce_sum(abs(x), -2, True), -1, True))
        is_usable = is_finite(norm)
        halvings = ceil(log(maximum(where(is_usable, norm, 0) / _LARGEST_NORM, 1)) / math.log(2))
        small = where(is_usable, x, 0) * cast(0.5**halvings, x.dtype)

        def square_again(done: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
            return done + 1, where(done < halvings, y @ y, y)

        start = cast(0, halvings.dtype), _exponential_near_zero(small)
        _, result = while_loop(lambda done, _: reduce_any(done < halvings), square_again, start)
        return where(is_usable, result, math.nan)


def _exponential_near_zero(x: Tensor) -> Tensor:
    squared, power = x @ x, identity_like(x)
    even, odd = _PADE[0] * power, _PADE[1] * power
    for degree in range(2, _DEGREE, 2):
        power = power @ squared
        even, odd = even + _PADE[degree] * power, odd + _PADE[degree + 1] * power
    odd = x @ odd
    return solve(even - odd, even + odd)
