"""tf.math and tf.bitwise."""

from typing import Any

import numpy as np

from tools.fuzz.calls import call
from tools.fuzz.drawing import (
    COMPLEX,
    DATA,
    FLOAT,
    INDEX,
    INEXACT,
    INTEGER,
    NUMERIC,
    REAL,
    SIGNED,
    WIDE,
    Draw,
)
from tools.fuzz.table import Table

table = Table()


def add(functions: str, arguments: Any, **options: Any) -> None:
    table.add(functions, arguments, "tf.math.", **options)


def one(kinds: Any, values: Any = "any") -> Any:
    return lambda d: call(d.tensor(kinds, values=values))


def two(kinds: Any, values: Any = "any") -> Any:
    return lambda d: call(x := d.tensor(kinds, values=values), d.partner(x, values))


add("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", one(INEXACT))
add("exp expm1 log log1p sqrt rsqrt reciprocal reciprocal_no_nan sigmoid", one(INEXACT))
add("abs negative sign square", one(INEXACT + SIGNED))
add("real imag angle conj", one(COMPLEX + WIDE))
add("floor ceil rint is_nan is_inf is_finite softplus softsign log_sigmoid", one(FLOAT))
add("erf erfc lgamma digamma", one(FLOAT))
add("round zero_fraction is_non_decreasing is_strictly_increasing", one(REAL))
add("erfinv erfcinv ndtri", one(WIDE, (-1.1, 2.1)))
add("bessel_i0 bessel_i0e bessel_i1 bessel_i1e", one(WIDE))
table.add(
    "bessel_j0 bessel_j1 bessel_y0 bessel_y1 bessel_k0 bessel_k0e bessel_k1 bessel_k1e "
    "dawsn expint fresnel_cos fresnel_sin spence",
    lambda d: call(d.tensor(WIDE, values=d.pick("any", (-30, 30)))),
    "tf.math.special.",
)
add("lbeta", one(WIDE, (0.1, 9)))
add("logical_not", one("bool"))

add("add subtract multiply divide truediv", two(NUMERIC))
add("floordiv floormod maximum minimum less less_equal greater greater_equal", two(REAL))
add("equal not_equal", two(DATA))
add("pow squared_difference", two(INEXACT + INDEX))
add("divide_no_nan multiply_no_nan xdivy xlogy xlog1py", two(INEXACT))
add("atan2", two(FLOAT))
add("nextafter", two(WIDE))
add("logical_and logical_or logical_xor", two("bool"))
add("igamma igammac zeta", two(WIDE, (-0.5, 9)))
add("polygamma", lambda d: call(d.pick(0.0, 1.0, 2.0, 5.0, 0.5), d.tensor(WIDE)))
table.add("truncatediv", two(REAL))
table.add("truncatemod", two(FLOAT + INDEX))
table.add("realdiv", two(INEXACT))
table.add("complex", two(WIDE))
table.add("invert", one(INTEGER), "tf.bitwise.")
table.add("bitwise_and bitwise_or bitwise_xor left_shift right_shift", two(INTEGER), "tf.bitwise.")


def betainc(d: Draw) -> Any:
    a = d.tensor(WIDE, values=(-0.2, 9))
    return call(a, d.tensor(a, d.pick(a.shape, []), (0.1, 30)), d.tensor(a, a.shape, (-0.05, 1.05)))


def several(d: Draw) -> Any:
    x = d.tensor(NUMERIC)
    return call([x, *[d.tensor(x, x.shape) for _ in range(d.int(0, 2))]])


def polyval(d: Draw) -> Any:
    x = d.tensor(WIDE + INDEX)
    return call([d.partner(x) for _ in range(d.int(0, 3))], x)


add("betainc", betainc)
add("add_n accumulate_n", several)
add("polyval", polyval)
add("scalar_mul", lambda d: call(x := d.tensor(NUMERIC, []), d.tensor(x)))


def reduction(kinds: Any, values: Any = "any") -> Any:
    def arguments(d: Draw) -> Any:
        x = d.tensor(kinds, values=values)
        return call(x, d.pick(None, d.axis(x), d.axes(x)), keepdims=d.flag())

    return arguments


def scan(kinds: Any) -> Any:
    return lambda d: call(x := d.tensor(kinds), d.axis(x), exclusive=d.flag(), reverse=d.flag())


add("reduce_sum reduce_mean reduce_prod", reduction(NUMERIC), tolerance=4)
add("reduce_max reduce_min", reduction(REAL))
add("reduce_euclidean_norm", reduction(INEXACT + INDEX, "finite"), tolerance=4)
add("reduce_std reduce_variance", reduction(WIDE + COMPLEX))
add("reduce_logsumexp", reduction(FLOAT), tolerance=4)
add("reduce_all reduce_any", reduction("bool"))
add("count_nonzero", reduction(DATA))
add("cumsum cumprod", scan(NUMERIC), tolerance=4)
add("cumulative_logsumexp", scan(WIDE))
add("l2_normalize", lambda d: call(x := d.tensor(WIDE + COMPLEX), d.pick(None, d.axes(x))))
add("argmax argmin", lambda d: call(x := d.tensor(REAL), d.axis(x), d.tf_dtype(INDEX)))
add("top_k", lambda d: call(d.tensor(REAL, values="finite"), d.int(-1, 3)))
add("invert_permutation", lambda d: call(np.array(d.permutation(d.int(0, 6)), d.pick(*INDEX))))


def segments(kinds: Any) -> Any:
    def arguments(d: Draw) -> Any:
        x = d.tensor(kinds, d.shape(1, 4))
        ids = d.indices(x.shape[:1], 4)
        return call(x, ids if d.rarely() or not ids.ndim else np.sort(ids))

    return arguments


def unsorted_segments(kinds: Any) -> Any:
    def arguments(d: Draw) -> Any:
        x, count = d.tensor(kinds), d.int(-d.rarely(), 4)
        return call(x, d.indices(x.shape[: d.int(0, 2)], count), count)

    return arguments


def bincount(d: Draw) -> Any:
    x = d.indices(d.shape(0, 3), 6)
    weights = d.pick(None, d.tensor(WIDE + INDEX, x.shape, "finite"))
    lengths = {"minlength": d.pick(None, 0, 4, 9), "maxlength": d.pick(None, 0, 3, 9)}
    binary = weights is None and d.flag()
    return call(x, weights, **lengths, axis=d.pick(None, None, 0, -1, 1), binary_output=binary)


def confusion(d: Draw) -> Any:
    labels = d.indices([d.size()], 4)
    weights = d.pick(None, d.tensor("float32", labels.shape, "finite"))
    kind = d.tf_dtype(WIDE + INDEX)
    return call(labels, d.indices(labels.shape, 4), d.pick(None, 4, 5, 2), weights, kind)


add("segment_sum segment_mean segment_prod", segments(NUMERIC), tolerance=4)
add("segment_max segment_min", segments(REAL))
add("unsorted_segment_sum unsorted_segment_prod", unsorted_segments(NUMERIC), tolerance=4)
add("unsorted_segment_max unsorted_segment_min", unsorted_segments(REAL))
add("unsorted_segment_mean unsorted_segment_sqrt_n", unsorted_segments(WIDE))
add("bincount", bincount)
add("confusion_matrix", confusion)

# docs/differences.md gives the reason for each of these.
table.excuse(r"bessel_(i1|y0)\(.*0\.0", "gradients")
table.excuse("(erf|expint).*inf|bessel_y1.*0\\.0", "values: NaN or Inf")
table.excuse("is_non_decreasing|is_strictly", "values: InvalidArgumentError, not a result.*complex")
table.excuse("zeta|polygamma", "(values|gradients): NaN or Inf")
table.excuse("reduce_mean.*np.zeros.*complex", "values: NaN")
table.excuse("euclidean_norm.*complex", "gradients: numbers")
table.excuse("cumulative_logsumexp.*(nan|inf)", "values: NaN")
table.excuse("reduce_a(ll|ny)", "values: InvalidArgumentError, not ValueError")
table.excuse("segment_m(ax|in).*nan", "(values|gradients): (NaN|numbers)")
table.excuse("unsorted_segment.*np.zeros", "gradients: InvalidArgumentError")
table.excuse("unsorted_segment_(mean|sqrt_n).*complex", "values: a result")
