import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()
add = table.add
POSITIVE = {"low": 0.5, "high": 4.0}
SHARES = {"low": 0.05, "high": 0.95}

for name in "i0 i0e i1 i1e j0 j1 y0 y1 k0 k0e k1 k1e".split():  # noqa: SIM905
    x = floats(3, **POSITIVE) if name[0] in "yk" else floats(3)
    add(f"Bessel{name.capitalize()}", f"tf.math.special.bessel_{name}(x)", x=x)
for name in ("dawsn", "expint", "fresnel_sin", "fresnel_cos", "spence"):
    add(name.title().replace("_", ""), f"tf.math.special.{name}(x)", x=floats(3, **POSITIVE))
add("", "[tf.math.bessel_i1e(x), tf.math.special.bessel_j1(x)]", x=[0.0], smooth=False)
add("", "[tf.math.special.expint(x), tf.math.special.spence(x)]", x=[-1.0, 1.0], smooth=False)
add(
    "Erfinv Ndtri",
    "[tf.math.erfinv(x), tf.math.ndtri(x), tf.math.erfcinv(x)]",
    x=floats(3, **SHARES),
)

PAIR = {"a": floats(2, 1, **POSITIVE), "x": floats(3, **POSITIVE)}
add(
    "",
    "[tf.math.igamma(a, x), tf.math.igammac(a, x)]",
    smooth=False,
    **PAIR,
)
add(
    "Igamma Igammac",
    "[f(tf.constant(2.5, x.dtype), x) for f in (tf.math.igamma, tf.math.igammac)]",
    x=PAIR["x"],
)
add("IgammaGradA", "tf.stop_gradient(tf.raw_ops.IgammaGradA(a=a, x=x))", **PAIR)
add("Zeta", "tf.math.zeta(tf.constant(2.5, q.dtype), q)", q=floats(3, **POSITIVE))
add("Betainc", "a = tf.constant(2.0, x.dtype)\ntf.math.betainc(a, a + 1, x)", x=floats(3, **SHARES))
add("", "tf.math.betainc(a, a, x)", **PAIR)
add("NextAfter", "tf.math.nextafter(a, x)", **PAIR)
add("", "tf.math.lbeta(x)", x=floats(2, 3, **POSITIVE))
add("", "tf.math.polyval([a, x, a], x)", **PAIR)
add("", "tf.math.accumulate_n([x, x * x], shape=[3])", x=floats(3))
for options in ("", "exclusive=True, reverse=True"):
    add(
        "CumulativeLogsumexp",
        f"tf.math.cumulative_logsumexp(x, 1, {options})",
        x=floats(2, 3),
        smooth=not options,
    )

for dtype in ("int8", "uint32", "uint64"):
    x, y = ints(4, high=120, dtype=dtype), np.array([0, 3, 7, 100], dtype)
    add(
        "LeftShift RightShift",
        "[tf.bitwise.left_shift(x, y), tf.bitwise.right_shift(x, y)]",
        x=x,
        y=y,
    )
add("", "tf.bitwise.right_shift(x, y)", x=[-8, -8], y=[-1, 1])
add("", "[tf.math.is_non_decreasing(x), tf.math.is_strictly_increasing(x)]", x=[[1, 2], [2, 3]])
add("SobolSample", "tf.math.sobol_sample(7, 3, skip=100)")
add("Timestamp", "tf.timestamp() > 1e9")
