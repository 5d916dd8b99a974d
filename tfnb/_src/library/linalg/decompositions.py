"""Factoring matrices. Each function takes a matrix or a stack of them."""

from __future__ import annotations

import collections
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import boolean_mask, pad
from tfnb._src.library.arrays.diagonals import diag
from tfnb._src.library.math.complex_numbers import conj, real
from tfnb._src.ops.linalg import factoring, solving, spectra

Qr = collections.namedtuple("Qr", ["q", "r"])
Lu = collections.namedtuple("Lu", ["lu", "p"])


@overloadable
def cholesky(input: Any, name: str | None = None) -> Tensor:
    """The lower triangular L for which `L @ adjoint(L)` is a positive definite matrix.

    Only the lower triangle is read. A matrix that is not positive definite gives NaNs.

    >>> tf.linalg.cholesky([[4.0, 2.0], [2.0, 10.0]]).numpy().tolist()
    [[2.0, 0.0], [1.0, 3.0]]
    """
    return factoring.Cholesky(input, name=name)


@overloadable
def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Qr:
    """Orthonormal columns `q` and an upper triangular `r`. With `full_matrices`, `q` is square.

    >>> tf.linalg.qr([[3.0], [4.0]]).r.numpy()
    array([[-5.]], dtype=float32)
    """
    return Qr(*factoring.Qr(input, full_matrices=bool(full_matrices), name=name))


@overloadable
def lu(input: Any, output_idx_type: Any = dtypes.int32, name: str | None = None) -> Lu:
    """Triangular factors of the rows in the order `p`. The lower one's diagonal of ones is implied.

    >>> [each.numpy().tolist() for each in tf.linalg.lu([[1.0, 3.0], [2.0, 4.0]])]
    [[[2.0, 4.0], [0.5, 1.0]], [1, 0]]
    """
    return Lu(*solving.Lu(input, output_idx_type=output_idx_type, name=name))


@overloadable
def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """The `s`, `u` and `v` for which `u @ diag(s) @ adjoint(v)` is the matrix, or `s` alone.

    The singular values `s` are real, and the largest is first.

    >>> tf.linalg.svd([[0.0, 2.0], [-3.0, 0.0]], compute_uv=False).numpy()
    array([3., 2.], dtype=float32)
    """
    options = {"compute_uv": bool(compute_uv), "full_matrices": bool(full_matrices)}
    s, u, v = spectra.Svd(tensor, **options, name=name)
    return (real(s), u, v) if compute_uv else real(s)


@overloadable
def eigh(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a Hermitian matrix, lowest first, and its eigenvectors as columns.

    >>> tf.linalg.eigh([[2.0, 1.0], [1.0, 2.0]])[0].numpy()
    array([1., 3.], dtype=float32)
    """
    return tuple(spectra.SelfAdjointEigV2(tensor, name=name))


@overloadable
def eigvalsh(tensor: Any, name: str | None = None) -> Tensor:
    """The eigenvalues of a Hermitian matrix, lowest first. Only its lower triangle is read.

    >>> tf.linalg.eigvalsh([[2.0, 1.0], [1.0, 2.0]]).numpy()
    array([1., 3.], dtype=float32)
    """
    return spectra.SelfAdjointEigV2(tensor, compute_v=False, name=name)[0]


def _eig(tensor: Any, compute_v: bool, name: str | None) -> list[Tensor]:
    x = convert_to_tensor(tensor)
    wide = dtypes.complex128 if x.dtype.real_dtype is dtypes.float64 else dtypes.complex64
    return spectra.Eig(x, compute_v=compute_v, Tout=wide, name=name)


@overloadable
def eig(tensor: Any, name: str | None = None) -> tuple[Tensor, ...]:
    """The complex eigenvalues of a matrix, in no set order, and its vectors as columns.

    >>> tf.linalg.eig([[3.0, 1.0], [0.0, 2.0]])[0].numpy()
    array([3.+0.j, 2.+0.j], dtype=complex64)
    """
    return tuple(_eig(tensor, True, name))


@overloadable
def eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """The complex eigenvalues of a matrix, in no set order.

    >>> tf.linalg.eigvals([[3.0, 1.0], [0.0, 2.0]]).numpy()
    array([3.+0.j, 2.+0.j], dtype=complex64)
    """
    return _eig(tensor, False, name)[0]


def eigh_tridiagonal(
    alpha: Any,
    beta: Any,
    eigvals_only: bool = True,
    select: str = "a",
    select_range: Any = None,
    tol: Any = None,
    name: str | None = None,
) -> Any:
    """The eigenvalues of the Hermitian matrix with `alpha` on its diagonal and `beta` above it.

    `select` takes "a"ll, those with "v"alues in (low, high], or those with "i"ndices from low to
    high. They have full precision, whatever `tol` would allow.

    >>> tf.linalg.eigh_tridiagonal([2.0, 2.0], [1.0]).numpy()
    array([1., 3.], dtype=float32)
    """
    if select not in ("a", "v", "i"):
        raise ValueError(f'`select` must be "a", "v" or "i", not {select!r}.')
    with name_scope(name or "eigh_tridiagonal"):
        alpha, beta = convert_to_tensor(alpha), convert_to_tensor(beta)
        if alpha.dtype is not beta.dtype:
            raise ValueError(f"`alpha` is {alpha.dtype.name}, but `beta` is {beta.dtype.name}.")
        lower = diag(alpha) + pad(diag(conj(beta)), [[1, 0], [0, 1]])
        values, vectors = spectra.SelfAdjointEigV2(lower, compute_v=not eigvals_only)
        values = real(values)

        def chosen(x: Tensor, axis: int) -> Tensor:
            if select == "a":
                return x
            low, high = select_range[0], select_range[1]
            if select == "i":
                return x[..., low : high + 1]
            return boolean_mask(x, (values > low) & (values <= high), axis)

        return chosen(values, 0) if eigvals_only else (chosen(values, 0), chosen(vectors, 1))
