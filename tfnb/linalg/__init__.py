"""Matrix products, norms, decompositions, linear systems and linear operators."""

from tfnb._src.library.arrays import for_linalg as _arrays
from tfnb._src.library.arrays.for_linalg import *
from tfnb._src.library.linalg.banded import (
    banded_triangular_solve,
    tridiagonal_matmul,
    tridiagonal_solve,
)
from tfnb._src.library.linalg.decompositions import (
    cholesky,
    eig,
    eigh,
    eigh_tridiagonal,
    eigvals,
    eigvalsh,
    lu,
    qr,
    svd,
)
from tfnb._src.library.linalg.functions import det, expm, logdet, logm, slogdet, sqrtm
from tfnb._src.library.linalg.operators.base import LinearOperator
from tfnb._src.library.linalg.operators.blocks import (
    LinearOperatorBlockDiag,
    LinearOperatorBlockLowerTriangular,
    LinearOperatorKronecker,
)
from tfnb._src.library.linalg.operators.circulant import (
    LinearOperatorCirculant,
    LinearOperatorCirculant2D,
    LinearOperatorCirculant3D,
)
from tfnb._src.library.linalg.operators.derived import (
    LinearOperatorAdjoint,
    LinearOperatorComposition,
    LinearOperatorInversion,
    LinearOperatorLowRankUpdate,
)
from tfnb._src.library.linalg.operators.diagonal import (
    LinearOperatorDiag,
    LinearOperatorIdentity,
    LinearOperatorScaledIdentity,
    LinearOperatorZeros,
)
from tfnb._src.library.linalg.operators.patterned import (
    LinearOperatorHouseholder,
    LinearOperatorPermutation,
    LinearOperatorToeplitz,
    LinearOperatorTridiag,
)
from tfnb._src.library.linalg.operators.stored import (
    LinearOperatorFullMatrix,
    LinearOperatorLowerTriangular,
)
from tfnb._src.library.linalg.systems import (
    cholesky_solve,
    inv,
    lstsq,
    lu_matrix_inverse,
    lu_reconstruct,
    lu_solve,
    matrix_rank,
    pinv,
    solve,
    triangular_solve,
)
from tfnb._src.library.math.contraction import einsum
from tfnb._src.library.math.norms import global_norm, l2_normalize, norm, normalize
from tfnb._src.library.math.products import (
    adjoint,
    cross,
    matmul,
    matrix_transpose,
    matvec,
    tensordot,
    trace,
)

__all__ = [
    "LinearOperator",
    "LinearOperatorAdjoint",
    "LinearOperatorBlockDiag",
    "LinearOperatorBlockLowerTriangular",
    "LinearOperatorCirculant",
    "LinearOperatorCirculant2D",
    "LinearOperatorCirculant3D",
    "LinearOperatorComposition",
    "LinearOperatorDiag",
    "LinearOperatorFullMatrix",
    "LinearOperatorHouseholder",
    "LinearOperatorIdentity",
    "LinearOperatorInversion",
    "LinearOperatorKronecker",
    "LinearOperatorLowRankUpdate",
    "LinearOperatorLowerTriangular",
    "LinearOperatorPermutation",
    "LinearOperatorScaledIdentity",
    "LinearOperatorToeplitz",
    "LinearOperatorTridiag",
    "LinearOperatorZeros",
    "adjoint",
    "banded_triangular_solve",
    "cholesky",
    "cholesky_solve",
    "cross",
    "det",
    "eig",
    "eigh",
    "eigh_tridiagonal",
    "eigvals",
    "eigvalsh",
    "einsum",
    "expm",
    "global_norm",
    "inv",
    "l2_normalize",
    "logdet",
    "logm",
    "lstsq",
    "lu",
    "lu_matrix_inverse",
    "lu_reconstruct",
    "lu_solve",
    "matmul",
    "matrix_rank",
    "matrix_transpose",
    "matvec",
    "norm",
    "normalize",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "sqrtm",
    "svd",
    "tensordot",
    "trace",
    "triangular_solve",
    "tridiagonal_matmul",
    "tridiagonal_solve",
]
__all__ += _arrays.__all__
