"""Matrix products."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import EagerTensor, Operand, Tensor
from tfnb._src.ops.casting import as_type
from tfnb._src.ops.elementwise import conjugate
from tfnb._src.ops.matmul import BatchMatMulV2, MatMul


def _is_matrix(x: Any) -> bool:
    return (x._value.ndim if type(x) is EagerTensor else x.shape.rank) == 2


def matrix_product(a: Any, b: Any, name: str | None) -> Tensor:
    """`a @ b`. Python and NumPy data take the dtype of the tensor beside them."""
    if not isinstance(a, Operand):
        a = convert_to_tensor(a, b._dtype)
    a = convert_to_tensor(a)
    b = convert_to_tensor(b, dtype_hint=a._dtype)
    return (MatMul if _is_matrix(a) and _is_matrix(b) else BatchMatMulV2)(a, b, name=name)


@overloadable
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """The matrix product over the last two axes. Any axes before those are broadcast.

    Either side may be transposed first, or replaced by its adjoint (the conjugate transpose).
    `output_type` multiplies in a wider dtype. The `is_sparse` and `grad` flags are hints that
    do not change the result.

    >>> tf.matmul([[1, 2]], [[3, 4]], transpose_b=True).numpy()
    array([[11]], dtype=int32)
    """
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("A matrix can have its `transpose` or its `adjoint` flag, but not both.")
    a = convert_to_tensor(a)
    b = convert_to_tensor(b, dtype_hint=a._dtype)
    if output_type is not None:
        a, b = (as_type(x, dtypes.as_dtype(output_type)) for x in (a, b))
    name = name or "MatMul"
    flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    if not flip_a and not flip_b:
        return (MatMul if _is_matrix(a) and _is_matrix(b) else BatchMatMulV2)(a, b, name=name)
    # One op can only transpose and the other only take adjoints. Conjugating makes up for it.
    if _is_matrix(a) and _is_matrix(b):
        a, b = conjugate(a) if adjoint_a else a, conjugate(b) if adjoint_b else b
        return MatMul(a, b, transpose_a=flip_a, transpose_b=flip_b, name=name)
    a, b = conjugate(a) if transpose_a else a, conjugate(b) if transpose_b else b
    return BatchMatMulV2(a, b, adj_x=flip_a, adj_y=flip_b, name=name)
