"""tf.linalg. Most matrices are well conditioned, since otherwise rounding decides the answer."""

from typing import Any

import numpy as np

from tools.fuzz.calls import Code, call
from tools.fuzz.drawing import COMPLEX, DATA, INDEX, INEXACT, NUMERIC, WIDE, Draw
from tools.fuzz.table import Table

table = Table()
FIELDS = WIDE + COMPLEX
ALIGNMENTS = "RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"


def add(functions: str, arguments: Any, **options: Any) -> None:
    table.add(functions, arguments, "tf.linalg.", **{"tolerance": 10, **options})


def matrix(
    d: Draw, kinds: Any = FIELDS, square: bool = True, hermitian: bool = False
) -> np.ndarray:
    """Its diagonal is far from zero, and its singular values are far from each other."""
    rows = d.size()
    x = d.tensor(kinds, [*d.shape(0, 2), rows, rows if square else d.size()], (-0.4, 0.4))
    if x.ndim < 2 or x.dtype.kind not in "fc":
        return x
    if hermitian and x.shape[-1] == x.shape[-2]:
        x = x + x.swapaxes(-1, -2).conj()
    return (x + np.eye(*x.shape[-2:]) * (3 + 2 * np.arange(x.shape[-1]))).astype(x.dtype)


def right_side(d: Draw, a: np.ndarray, axis: int = -2) -> np.ndarray:
    return d.tensor(a, [*a.shape[:-2], (1, 1, *a.shape)[axis], d.size()], "finite")


def system(*flags: str, square: bool = True) -> Any:
    return lambda d: call(
        a := matrix(d, square=square), right_side(d, a), **{f: d.flag() for f in flags}
    )


def matmul(d: Draw) -> Any:
    a = d.tensor(INEXACT + INDEX, d.shape(2), "finite")
    flag = d.pick("transpose_a", "adjoint_a", "transpose_b", "adjoint_b", "a_is_sparse")
    inner = (1, 1, *a.shape)[-2 if flag.endswith("_a") else -1]
    sizes = [d.size(), inner] if flag.endswith("_b") else [inner, d.size()]
    return call(
        a,
        d.tensor(a, [*a.shape[d.int(0, 2) : -2], *sizes], "finite"),
        **{flag: flag != "a_is_sparse"},
    )


def norm(d: Draw) -> Any:
    x = d.tensor(FIELDS, d.shape(0, 4), "distinct")
    return call(
        x, d.pick("euclidean", 1, 2, np.inf, 3, "fro"), d.pick(None, d.axis(x), (-2, -1), (1, 0))
    )


def band(d: Draw) -> dict[str, Any]:
    return {"k": d.pick(0, 1, -1, (-1, 1), (0, 1), (-2, -1)), "align": d.pick(*ALIGNMENTS)}


def set_diag(d: Draw) -> Any:
    x, options = d.tensor(NUMERIC, d.shape(2, 4)), band(d)
    low, high = np.broadcast_to(options["k"], 2)
    rows, columns = (1, 1, *x.shape)[-2:]
    length = max(min(rows + min(high, 0), columns - max(low, 0)), 0)
    return call(
        x, d.tensor(x, [*x.shape[:-2], *[high - low + 1] * int(low < high), length]), **options
    )


def three_diagonals(d: Draw) -> Any:
    count, batch = d.int(1, 5), d.shape(0, 2, empty=False)
    rows = d.array(d.pick(*FIELDS), [*batch, 3, count], (-1, 1))
    rows[..., 1, :] += 4
    rhs, form = (
        d.tensor(rows, [*batch, count, d.size(empty=False)], "finite"),
        d.pick("compact", "sequence"),
    )
    return call(rows if form == "compact" else [rows[..., i, :] for i in range(3)], rhs, form)


def banded(d: Draw) -> Any:
    count, lower = d.int(1, 4), d.flag()
    bands = d.array(d.pick(*FIELDS), [*d.shape(0, 1), d.int(1, count), count], (-1, 1))
    bands[..., 0 if lower else -1, :] += 4
    return call(bands, right_side(d, bands, -1), lower, d.flag())


def eigh_tridiagonal(d: Draw) -> Any:
    count, kind = d.int(1, 5), d.pick(*FIELDS)
    chosen = d.pick(
        {},
        {"select": "i", "select_range": (0, count // 2)},
        {"select": "v", "select_range": (-1.003, 2.003)},
    )
    return call(d.array(kind, [count], "finite"), d.array(kind, [count - 1], "finite"), **chosen)


add("matmul", matmul, tolerance=4)
add(
    "matvec",
    lambda d: call(
        a := d.tensor(FIELDS + INDEX, d.shape(2), "finite"), d.tensor(a, a.shape[-1:], "finite")
    ),
)
add("adjoint matrix_transpose trace", lambda d: call(d.tensor(NUMERIC, d.shape(1))), tolerance=1)
add(
    "cross",
    lambda d: call(
        a := d.tensor(WIDE + INDEX, [*d.shape(0, 3), 3], "finite"), d.tensor(a, a.shape, "finite")
    ),
)
add("norm normalize", norm)
add("tf.norm({}, keepdims=True)", norm)
add("global_norm", lambda d: call([x := d.tensor(WIDE), d.tensor(x)]))
add("band_part", lambda d: call(d.tensor(NUMERIC, d.shape(2)), d.int(-1, 2), d.int(-1, 2)))
add("diag diag_part", lambda d: call(d.tensor(DATA[:-1], d.shape(1, 4)), **band(d)))
add("set_diag", set_diag)
add("tensor_diag", lambda d: call(d.tensor(FIELDS + INDEX, d.shape(0, 3))))
add("tensor_diag_part", lambda d: call(d.tensor(FIELDS + INDEX, d.shape(0, 2) * 2)))

add("det slogdet expm sqrtm lu eigvals", lambda d: call(matrix(d)))
add("logm", lambda d: call(matrix(d, COMPLEX)))
add("inv", lambda d: call(matrix(d), d.flag()))
add("cholesky logdet eigvalsh", lambda d: call(matrix(d, hermitian=True)))
add("pinv matrix_rank", lambda d: call(matrix(d, WIDE, square=False)))
add("qr", lambda d: call(matrix(d, square=False), d.flag()))
add("solve", system("adjoint"))
add("triangular_solve", system("lower", "adjoint"))
add("cholesky_solve", system())
add("lstsq", system("fast", square=False))
add("tf.linalg.lstsq({}, 0.5)", system(square=False))
add("(lambda a, b: tf.linalg.lu_solve(*tf.linalg.lu(a), b))({})", system())
add(
    "tf.linalg.lu_reconstruct(*tf.linalg.lu({}))",
    lambda d: call(matrix(d)[..., ::-1].copy() if d.flag() else matrix(d)),
)
add("tf.linalg.lu_matrix_inverse(*tf.linalg.lu({}))", lambda d: call(matrix(d)))
add("tridiagonal_solve tridiagonal_matmul", three_diagonals)
add("banded_triangular_solve", banded)
add("eigh_tridiagonal", eigh_tridiagonal)
# A vector's sign is arbitrary, and the size of its elements is not.
add("[abs(x) for x in tf.linalg.svd({})]", lambda d: call(matrix(d, square=False)), tolerance=100)
add("tf.linalg.svd({}, compute_uv=False)", lambda d: call(matrix(d, square=False), d.flag()))
add(
    "[abs(x) for x in tf.linalg.eigh({})]", lambda d: call(matrix(d, hermitian=True)), tolerance=100
)
add("[abs(x) for x in tf.linalg.eig({})]", lambda d: call(matrix(d)), tolerance=100)

# Each has a 2 by 2 matrix `m` and a vector of two `v` to build on.
OPERATORS = [
    "FullMatrix(m)",
    "LowerTriangular(m)",
    "Diag(v)",
    "Identity(2, dtype=m.dtype)",
    "ScaledIdentity(2, v[..., 0])",
    "Zeros(2, dtype=m.dtype)",
    "Householder(v)",
    "Permutation([1, 0], m.dtype)",
    "Toeplitz(v, v * [1, 0.5])",
    "Tridiag(m, 'matrix')",
    "Circulant(v, m.dtype)",
    "Circulant2D(m, m.dtype)",
    "Adjoint(@FullMatrix(m))",
    "Inversion(@FullMatrix(m))",
    "Composition([@FullMatrix(m), @Diag(v)])",
    "LowRankUpdate(@Diag(v), m[..., :1])",
    "Kronecker([@FullMatrix(m), @Diag(v)])",
    "BlockDiag([@FullMatrix(m), @Diag(v)])",
    "BlockLowerTriangular([[@Diag(v)], [@FullMatrix(m), @LowerTriangular(m)]])",
]
METHODS = "to_dense diag_part trace determinant log_abs_determinant shape_tensor cond H.to_dense"


def operator(d: Draw) -> Any:
    batch, kind = d.shape(0, 2, empty=False), d.pick(*FIELDS)
    m = d.array(kind, [*batch, 2, 2], (0.2, 1)) + np.array([[3, 0], [0, 5]], kind)
    x = f"tf.cast(tf.range(float(o.shape[-1]))[:, None] + [1.0, 3.0, -2.0], o.dtype), {d.flag()}"
    method = d.pick(
        *[f"{name}()" for name in METHODS.split()], *[f"matmul({x})", f"solve({x})"] * 3
    )
    return call(m, d.array(kind, [*batch, 2], (1, 3)), Code(f"lambda o: o.{method}"))


for made in OPERATORS:
    add(
        f"(lambda m, v, use: use(@{made}))({{}})".replace("@", "tf.linalg.LinearOperator"), operator
    )

# docs/differences.md gives the reason for each of these.
table.excuse("cross|global_norm|tensor_diag", "values: a result, not InvalidArgumentError.*allowed")
table.excuse("cross", "values: InvalidArgumentError, not FailedPreconditionError")
table.excuse("expm.*float32|expm.*complex64", "(values|gradients): numbers")
table.excuse("expm|Householder|o.cond", "gradients: type")
table.excuse(r"eig(vals)?\(.*'float", "values: numbers")
table.excuse("log_abs_determinant.*complex", "values: dtype")
table.excuse("BlockLower.*log_abs_determinant.*complex", "values: a result")
table.excuse(r"eigh_tridiagonal.*select='v'.*zeros\(\(0,\)", "values: shape")
table.excuse("Tridiag", "values: a result")
table.excuse("lstsq", "values: .*, not (IndexError|NotImplementedError|TypeError)")
table.excuse("(?i)tridiag.*complex", "gradients: numbers")
table.excuse("banded_triangular", "gradients: shape")
table.excuse("eigh_tridiagonal", "gradients: (numbers|type)")
table.excuse("lstsq.*fast=False", "values: ValueError, not InvalidArgumentError: Expected a matrix")
