"""Solving linear systems. Each function takes a matrix or a stack of them."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import broadcast_to, concat, eye, gather, ones_like, shape, where
from tfnb._src.library.arrays.diagonals import band_part, diag_part, set_diag
from tfnb._src.library.arrays.measuring import broadcast_dynamic_shape
from tfnb._src.library.control_flow import cond
from tfnb._src.library.debugging.assertions import assert_equal
from tfnb._src.library.linalg.decompositions import cholesky, svd
from tfnb._src.library.math import argsort, cast, matmul, maximum, reduce_max, reduce_sum
from tfnb._src.ops.linalg import solving
from tfnb._src.ops.linalg.matrices import matrices, square


@overloadable
def inv(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse of a matrix, or of its adjoint. A singular one is an error.

    >>> tf.linalg.inv([[2.0, 1.0], [0.0, 1.0]]).numpy().tolist()
    [[0.5, -0.5], [0.0, 1.0]]
    """
    return solving.MatrixInverse(input, adjoint=bool(adjoint), name=name)


@overloadable
def solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The x for which `matrix @ x` is `rhs`, or `adjoint(matrix) @ x` is.

    >>> tf.linalg.solve([[2.0, 1.0], [0.0, 1.0]], [[5.0], [1.0]]).numpy().tolist()
    [[2.0], [1.0]]
    """
    return solving.MatrixSolve(matrix, rhs, adjoint=bool(adjoint), name=name)


@overloadable
def triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`solve`, reading only one triangle of the matrix. The stacks are broadcast.

    >>> tf.linalg.triangular_solve([[2.0, 99.0], [1.0, 1.0]], [[4.0], [3.0]]).numpy().tolist()
    [[2.0], [1.0]]
    """
    options = {"lower": bool(lower), "adjoint": bool(adjoint)}
    return solving.MatrixTriangularSolve(matrix, rhs, **options, name=name)


@overloadable
def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """`solve`, given the `cholesky` factor of the matrix.

    >>> tf.linalg.cholesky_solve([[2.0]], [[8.0]]).numpy()
    array([[2.]], dtype=float32)
    """
    with name_scope(name or "cholesky_solve"):
        return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True)


def with_batch_of(x: Tensor, other: Tensor, kept: int = 2) -> Tensor:
    """`x` broadcast against a stack of matrices. Its last `kept` axes are not of the batch."""
    batch = broadcast_dynamic_shape(shape(x)[:-kept], shape(other)[:-2])
    return broadcast_to(x, concat([batch, shape(x)[-kept:]], 0))


def identity_like(matrix: Tensor) -> Tensor:
    return eye(shape(matrix)[-1], dtype=matrix.dtype)


def _lu_factors(lower_upper: Any, perm: Any, validate_args: bool) -> tuple[Tensor, Tensor, Tensor]:
    """The matrix to read the lower factor from, that for the upper one, and the order of rows."""
    upper, perm = convert_to_tensor(lower_upper), convert_to_tensor(perm)
    square(upper.shape)
    if None not in (upper.shape.rank, perm.shape.rank) and len(upper.shape) != len(perm.shape) + 1:
        raise ValueError(
            f"`perm` has the shape {perm.shape}, and needs one axis less than the factors."
        )
    if validate_args:
        assert_equal(shape(upper)[-2], shape(upper)[-1], "`lower_upper` must be square.")
    return set_diag(upper, ones_like(diag_part(upper))), upper, perm


def rows_in_order(x: Tensor, order: Tensor) -> Tensor:
    return gather(x, with_batch_of(order, x, kept=1), axis=-2, batch_dims=-1)


@overloadable
def lu_solve(
    lower_upper: Any, perm: Any, rhs: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """`solve`, given what `tf.linalg.lu` made of the matrix.

    >>> tf.linalg.lu_solve(*tf.linalg.lu([[0.0, 1.0], [2.0, 0.0]]), [[3.0], [8.0]]).numpy().tolist()
    [[4.0], [3.0]]
    """
    with name_scope(name or "lu_solve"):
        lower, upper, perm = _lu_factors(lower_upper, perm, validate_args)
        rhs = convert_to_tensor(rhs, dtype_hint=upper.dtype)
        square([upper.shape[-1], matrices(rhs.shape)[-2]])
        half_way = triangular_solve(lower, rows_in_order(with_batch_of(rhs, upper), perm))
        return triangular_solve(upper, half_way, lower=False)


@overloadable
def lu_matrix_inverse(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """`inv`, given what `tf.linalg.lu` made of the matrix.

    >>> tf.linalg.lu_matrix_inverse(*tf.linalg.lu([[4.0]])).numpy()
    array([[0.25]], dtype=float32)
    """
    factors = convert_to_tensor(lower_upper)
    square(factors.shape)
    return lu_solve(
        factors, perm, identity_like(factors), validate_args, name or "lu_matrix_inverse"
    )


@overloadable
def lu_reconstruct(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The matrix that `tf.linalg.lu` was given.

    >>> tf.linalg.lu_reconstruct(*tf.linalg.lu([[1.0, 3.0], [2.0, 4.0]])).numpy().tolist()
    [[1.0, 3.0], [2.0, 4.0]]
    """
    with name_scope(name or "lu_reconstruct"):
        lower, upper, perm = _lu_factors(lower_upper, perm, validate_args)
        return rows_in_order(
            matmul(band_part(lower, -1, 0), band_part(upper, 0, -1)), argsort(perm)
        )


def _rounding_error(a: Tensor) -> Tensor:
    """How large, beside the largest, a singular value of zero may come out."""
    real = a.dtype.real_dtype
    return cast(maximum(shape(a)[-2], shape(a)[-1]), real) * float(real._numeric_limits("").eps)


def _real_matrices(a: Any, validate_args: bool) -> Tensor:
    a = convert_to_tensor(a)
    if not a.dtype.is_floating:
        raise TypeError(f"`a` must be of a float dtype, not {a.dtype.name}.")
    matrices(a.shape)  # where the rank is not known yet, Svd checks it anyway
    return a


def _pseudo_inverse(a: Tensor, smallest_share: Any) -> Tensor:
    s, u, v = svd(a)
    counts = s > (smallest_share * reduce_max(s, -1))[..., None]
    scales = where(counts, 1 / where(counts, s, 1), 0)
    return matmul(v * cast(scales, a.dtype)[..., None, :], u, adjoint_b=True)


@overloadable
def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as zero.

    >>> tf.linalg.pinv([[2.0, 0.0]]).numpy().tolist()
    [[0.5], [0.0]]
    """
    with name_scope(name or "pinv"):
        a = _real_matrices(a, validate_args)
        return _pseudo_inverse(a, 10 * _rounding_error(a) if rcond is None else rcond)


@overloadable
def matrix_rank(
    a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """How many singular values are above `tol`, which by default is their rounding error.

    >>> int(tf.linalg.matrix_rank([[1.0, 2.0], [2.0, 4.0]]))
    1
    """
    with name_scope(name or "matrix_rank"):
        a = _real_matrices(convert_to_tensor(a, dtype_hint="float32"), validate_args)
        s = svd(a, compute_uv=False)
        tol = _rounding_error(a) * reduce_max(s, -1, keepdims=True) if tol is None else tol
        return reduce_sum(cast(s > tol, "int32"), -1)


@overloadable
def lstsq(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """The x that brings `matrix @ x` closest to `rhs`, and of several, the shortest.

    The `fast` way solves the normal equations, which needs full rank or an `l2_regularizer`. The
    other takes any matrix, and as in TensorFlow, has no regulariser.

    >>> tf.linalg.lstsq([[1.0], [1.0]], [[1.0], [3.0]]).numpy().round(2)
    array([[2.]], dtype=float32)
    """
    with name_scope(name or "matrix_solve_ls"):
        a, rhs = convert_to_tensor(matrix), convert_to_tensor(rhs)
        matrices(a.shape)
        if not fast:
            return matmul(_pseudo_inverse(a, _rounding_error(a)), rhs)

        def factor(gram: Tensor) -> Tensor:
            weight = cast(convert_to_tensor(l2_regularizer, dtype_hint=a.dtype), a.dtype)
            return cholesky(gram + weight * identity_like(gram))

        def tall() -> Tensor:
            return cholesky_solve(
                factor(matmul(a, a, adjoint_a=True)), matmul(a, rhs, adjoint_a=True)
            )

        def wide() -> Tensor:
            return matmul(
                a, cholesky_solve(factor(matmul(a, a, adjoint_b=True)), rhs), adjoint_a=True
            )

        if a.shape[-2:].is_fully_defined():
            return tall() if a.shape[-2] >= a.shape[-1] else wide()
        return cond(shape(a)[-2] >= shape(a)[-1], tall, wide)
