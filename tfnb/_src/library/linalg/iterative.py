"""Solving a system with nothing but products."""

from __future__ import annotations

import collections
from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import zeros_like
from tfnb._src.library.control_flow import while_loop
from tfnb._src.library.math import norm, reduce_any, reduce_sum
from tfnb._src.library.math.complex_numbers import conj, real

CGState = collections.namedtuple("CGState", ["i", "x", "r", "p", "gamma"])


def conjugate_gradient(
    operator: Any,
    rhs: Any,
    preconditioner: Any = None,
    x: Any = None,
    tol: float = 1e-5,
    max_iter: int = 20,
    name: str = "conjugate_gradient",
) -> CGState:
    """Solves a positive definite system, until the residual is `tol` times what it was.

    It returns the steps taken `i`, the solution `x`, the residual `r`, the direction `p`, and
    `gamma`, the residual's squared length as the preconditioner measures it.

    >>> operator = tf.linalg.LinearOperatorDiag([2.0, 4.0], is_positive_definite=True)
    >>> tf.linalg.experimental.conjugate_gradient(operator, [2.0, 2.0]).x.numpy().round(2)
    array([1. , 0.5], dtype=float32)
    """
    if not (operator.is_self_adjoint and operator.is_positive_definite):
        raise ValueError("The operator must have `is_self_adjoint` and `is_positive_definite`.")

    def dot(a: Tensor, b: Tensor) -> Tensor:
        return reduce_sum(conj(a) * b, -1)

    def preconditioned(residual: Tensor) -> Tensor:
        return residual if preconditioner is None else preconditioner.matvec(residual)

    def step(i: Any, x: Tensor, r: Tensor, p: Tensor, gamma: Tensor) -> tuple[Any, ...]:
        image = operator.matvec(p)
        length = (gamma / dot(p, image))[..., None]
        x, r = x + length * p, r - length * image
        direction = preconditioned(r)
        new_gamma = dot(r, direction)
        return i + 1, x, r, direction + (new_gamma / gamma)[..., None] * p, new_gamma

    with name_scope(name):
        rhs = convert_to_tensor(rhs)
        x = zeros_like(rhs) if x is None else convert_to_tensor(x)
        residual = rhs - operator.matvec(x)
        direction, enough = preconditioned(residual), tol * real(norm(residual, axis=-1))
        start = CGState(0, x + zeros_like(residual), residual, direction, dot(residual, direction))

        def goes_on(i: Any, x: Tensor, r: Tensor, *others: Tensor) -> Any:
            return (i < max_iter) & reduce_any(real(norm(r, axis=-1)) > enough)

        return while_loop(goes_on, step, start._replace(i=convert_to_tensor(0)))
