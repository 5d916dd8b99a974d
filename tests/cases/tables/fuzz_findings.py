"""The smallest call for each kind of difference that the fuzzer has found."""

import numpy as np

from tests.cases.table import Table

table = Table()


def add(source, **inputs):
    table.add("", source, smooth=False, any_size=False, **inputs)


COMPLEX = np.array([[3 + 0.25j]], "complex64")

add("[tf.math.special.bessel_y0(x), tf.math.special.bessel_k1e(x)]", x=-2.0)
add("tf.math.erfcinv(x)", x=2)
add("tf.ones([1], tf.string)")
add("tf.histogram_fixed_width_bins(x, [0.0, 1.0], 0)", x=[0.5])
add("tf.linalg.trace(x)", x=[[True]])
add("tf.norm(x, 2, (-2, -1))", x=1.5)
add("tf.norm(tf.stop_gradient(x), 2, (1, 0), keepdims=True)", x=COMPLEX)
add("tf.linalg.det(x)", x=COMPLEX)
add("tf.linalg.sqrtm(x)", x=COMPLEX)
add("tf.linalg.lstsq(x, [[1.0]])", x=1.5)
add("tf.signal.irfftnd(x, [2, 2], [-2, -1])", x=[[1.0, 2.0]])
add("tf.math.segment_prod(x, [0, 0])", x=np.array([2 + 1j, 1 - 3j], "complex64"))
add(
    "tf.image.stateless_sample_distorted_bounding_box("
    "[24, 5, 3], [[[0.1, 0.2, 0.6, 0.9]]], [-71, 1601658], 0.05, [0.5, 1.5], [0.1, 1.0])"
)
for made in (
    "Composition([@FullMatrix(x), @Diag(x[0])])",
    "Kronecker([@FullMatrix(x), @Diag(x[0, :1])])",
    "LowRankUpdate(@Diag(x[0]), x[:, :1])",
):
    for method in ("determinant", "log_abs_determinant"):
        source = f"tf.math.real(@{made}.{method}())".replace("@", "tf.linalg.LinearOperator")
        add(source, x=np.array([[3 + 1j, 1 - 0.5j], [0.5j, 2 + 0.25j]], "complex64"))
