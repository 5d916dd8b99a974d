import numpy as np

from tests.cases.table import Table, floats

table = Table()


def add(ops, source, **inputs):
    table.add(ops, source.replace("la.", "tf.linalg."), tolerance=5, **inputs)


def matrix(*shape, dtype="float32"):
    """Well conditioned, with singular values that are far apart."""
    diagonal = np.eye(*shape[-2:]) * (3 + 2 * np.arange(shape[-1]))
    return (floats(*shape, low=-0.5, high=0.5, dtype=dtype) + diagonal).astype(dtype)


SINGULAR = [[1.0, 2.0], [2.0, 4.0]]
HERMITIAN = "h = a + la.adjoint(a)\n"

for a in (matrix(2, 3, 3), matrix(2, 2, dtype="complex64")):
    b = floats(*a.shape[:-1], 2, dtype=a.dtype)
    add("MatrixInverse", "[la.inv(a), la.inv(a, adjoint=True)]", a=a)
    add("MatrixSolve", "[la.solve(a, b), la.solve(a, b, adjoint=True)]", a=a, b=b)
    add(
        "MatrixTriangularSolve",
        "[la.triangular_solve(a, b), la.triangular_solve(a, b, False, True)]",
        a=a,
        b=b,
    )
    add("Cholesky", HERMITIAN + "la.cholesky(h)", a=a)
    add("SelfAdjointEigV2", HERMITIAN + "e, v = la.eigh(h)\n[abs(e), abs(v)]", a=a)
    add("Qr", "la.qr(a)", a=a)
    add("Svd", "[abs(x) for x in la.svd(a)]", a=a)
a, b = matrix(2, 3, 3), floats(2, 3, 2)
add("MatrixDeterminant", "la.det(a)", a=a)
add("LogMatrixDeterminant", "la.slogdet(-a)", a=a)
add("", HERMITIAN + "[la.logdet(h), la.eigvalsh(h)]", a=a)
add("Eig", "[abs(x) for x in la.eig(a)] + [abs(la.eigvals(a))]", a=a[0])
add("MatrixSquareRoot", "la.sqrtm(a)", a=a)
add(
    "MatrixLogarithm",
    "la.logm(tf.stop_gradient(a))",
    a=matrix(2, 2, dtype="complex64"),
    smooth=False,
)
add("", "la.expm(a / 2)", a=matrix(2, 2), any_size=False, smooth=False)
add("", "la.cholesky_solve(a, b)", a=a, b=b)
add(
    "Lu",
    "lu, p = la.lu(tf.constant([[1.0, 3], [2, 4]], b.dtype))\n"
    "[lu, p, la.lu_solve(lu, p, b), la.lu_reconstruct(lu, p), la.lu_matrix_inverse(lu, p)]",
    b=floats(2, 1),
    smooth=False,
    any_size=False,
)
for a in (matrix(3, 2), matrix(2, 3)):
    add("", "la.qr(a)", a=a)
    add("", "[abs(x) for x in la.svd(a)] + [tf.norm(a, 2, (0, 1))]", a=a)
    add("", "[abs(x) for x in la.svd(a, full_matrices=True)]", a=a)
    add("", "[la.pinv(a), la.matrix_rank(a)]", a=a)
    add("", "[la.lstsq(a, b), la.lstsq(a, b, 0.5)]", a=a, b=floats(len(a), 1), any_size=False)
add(
    "",
    "la.lstsq(tf.constant([[1.0, 2], [2, 4]]), b, fast=False) > 0.3",
    b=[[1.0], [2.0]],
    any_size=False,
)
for name in (
    "inv(a)",
    "solve(a, a)",
    "lu(a)",
    "matrix_rank(a)",
    "cholesky(-a)[1]",
    "triangular_solve(a - 1, a)",
):
    add("", f"la.{name}", a=np.array(SINGULAR, "float32"), smooth=False)
for name in (
    "inv(a)",
    "det(a)",
    "cholesky(a)",
    "eigh(a)",
    "solve(a, a)",
    "svd(a[0])",
    "qr(a[0])",
):
    add("", f"la.{name}", a=floats(3, 2))
add("", "la.det(a)", a=[[1, 2], [3, 4]])

DIAGONALS = floats(2, 3, 4) + np.array([[0], [6], [0]], "float32")
add(
    "TridiagonalSolve", "la.tridiagonal_solve(d, b)", d=DIAGONALS, b=floats(2, 4, 2), any_rank=False
)
add("", "la.tridiagonal_solve(a, b, 'matrix')", a=matrix(3, 3), b=floats(3), any_size=False)
add("", "la.tridiagonal_matmul(d, b)", d=DIAGONALS, b=floats(2, 4, 2), smooth=False)
add("", "la.banded_triangular_solve(d, b)", d=DIAGONALS[0, 1:], b=floats(4, 1), any_size=False)
add("", "la.eigh_tridiagonal([1.0, 2, 4], [0.5, -1], select='i', select_range=(1, 2))")
add("MatrixSetDiagV3", "la.set_diag(a, d, k=(0, 1))", a=floats(3, 3), d=floats(2, 3))
add("", "la.tensor_diag_part(la.tensor_diag(a) + 1)", a=floats(2, 3))
add("", "[la.cross(a, b), *la.normalize(a, 1, 1)]", a=floats(2, 3), b=floats(2, 3, seed=1))

OPERATORS = [
    "LowerTriangular(m)",
    "ScaledIdentity(2, m[0, 0])",
    "Householder(m[0])",
    "Permutation([1, 0]) @ $Toeplitz(m[:, 0], m[0])",
    "Tridiag(m, 'matrix').H",
    "Circulant(m[0], tf.float32)",
    "LowRankUpdate($Identity(2), m[:, :1], m[0, :1]).inverse()",
    "Kronecker([$FullMatrix(m), $Diag(m[0])])",
    "BlockDiag([$FullMatrix(m), $Diag(m[0])])",
    "BlockLowerTriangular([[$Diag(m[0])], [$Zeros(2), $FullMatrix(m)]])",
]
USES = """
x = tf.range(float(o.shape[-1])) + 1
[o.to_dense(), o.matvec(x, adjoint=True), o.solvevec(x), o.log_abs_determinant(), la.trace(o)]
"""
for made in OPERATORS:
    add(
        "",
        f"o = ${made}".replace("$", "la.LinearOperator") + USES,
        m=matrix(2, 2),
        smooth=False,
        any_size=False,
    )
add(
    "",
    "o = la.LinearOperatorFullMatrix(m + tf.transpose(m), None, True, True)\n"
    "la.experimental.conjugate_gradient(o, m[0]).x",
    m=matrix(2, 2).astype("float64"),
    smooth=False,
    traced=False,
)
