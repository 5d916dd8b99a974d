import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 100.0, -100.0, np.inf, -np.inf, np.nan]

# Each function, its ops, and an interval on which it is smooth.
ANALYTIC = [
    ("negative", "Neg", -2, 2),
    ("square", "Square", -2, 2),
    ("sqrt", "Sqrt SqrtGrad", 0.5, 2),
    ("rsqrt", "Rsqrt RsqrtGrad", 0.5, 2),
    ("reciprocal", "Reciprocal ReciprocalGrad", 0.5, 2),
    ("reciprocal_no_nan", "DivNoNan", 0.5, 2),
    ("exp", "Exp", -2, 2),
    ("expm1", "Expm1", -2, 2),
    ("log", "Log", 0.5, 2),
    ("log1p", "Log1p", -0.5, 2),
    ("sin", "Sin", -2, 2),
    ("cos", "Cos", -2, 2),
    ("tan", "Tan", -1, 1),
    ("asin", "Asin", -0.8, 0.8),
    ("acos", "Acos", -0.8, 0.8),
    ("atan", "Atan", -0.8, 0.8),
    ("sinh", "Sinh", -2, 2),
    ("cosh", "Cosh", -2, 2),
    ("tanh", "Tanh TanhGrad", -1, 1),
    ("asinh", "Asinh", -0.8, 0.8),
    ("acosh", "Acosh", 1.5, 3),
    ("atanh", "Atanh", -0.8, 0.8),
    ("sigmoid", "Sigmoid SigmoidGrad", -2, 2),
]
REAL_ONLY = [
    ("abs", "Abs", -2, 2),
    ("sign", "Sign", -2, 2),
    ("floor", "Floor", -2, 2),
    ("ceil", "Ceil", -2, 2),
    ("round", "Round", -2, 2),
    ("rint", "Rint", -2, 2),
    ("softplus", "Softplus", -4, 4),
    ("log_sigmoid", "", -4, 4),
    ("erf", "Erf", -2, 2),
    ("erfc", "Erfc", -2, 2),
    ("lgamma", "Lgamma", 0.5, 4),
    ("digamma", "Digamma", 0.5, 4),
    ("is_nan", "IsNan", -2, 2),
    ("is_inf", "IsInf", -2, 2),
    ("is_finite", "IsFinite", -2, 2),
]

for name, ops, low, high in ANALYTIC + REAL_ONLY:
    source = f"tf.math.{name}(x)"
    table.add(ops, source, x=floats(2, 2, low=low, high=high))
    table.add("", source, x=floats(low=low, high=high, dtype="float64"))
    table.add("", source, x=EDGES, smooth=False)
for name, _, low, high in ANALYTIC:
    table.add("", f"tf.math.{name}(x)", x=floats(3, low=low, high=high, dtype="complex64"))
for name in ("sqrt", "tanh", "sigmoid", "softplus", "abs", "log"):
    table.add("", f"tf.math.{name}(x)", x=floats(3, low=0.5, dtype="float16"))
    table.add("", f"tf.math.{name}(tf.cast(x, tf.bfloat16))", x=floats(3, low=0.5), tolerance=1e3)
    table.add("", f"tf.math.{name}(x)", x=floats(0, 2))
for name in ("negative", "square", "abs", "sign", "round", "floor", "sqrt", "exp", "is_nan"):
    table.add("", f"tf.math.{name}(x)", x=np.array([-128, -3, 0, 100], "int8"))
    table.add("", f"tf.math.{name}(x)", x=ints(3, high=2**32, dtype="uint32"))
table.add("", "tf.math.softplus(x)", x=np.array([-30.0, 25.0, 50.0]))
table.add("", "tf.round(x), tf.math.rint(x)", x=[-1.5, -0.5, 0.5, 1.5, 2.5], smooth=False)
table.add("", "tf.sin(x)", x=["a"])

# An upstream zero meets an infinite slope.
for name in ("sqrt", "rsqrt", "reciprocal", "log", "log1p", "asin", "acosh", "atanh"):
    table.add("", f"tf.where(x > 2, tf.math.{name}(x), 0.0)", x=[-4.0, -1, 0, 1, 9], smooth=False)

table.add(
    "Polygamma",
    "tf.math.polygamma([[0.0], [1.0], [3.0]], tf.cast(x, tf.float32))",
    x=floats(2, low=0.5),
    smooth=False,
)
table.add("Polygamma", "tf.math.polygamma(tf.ones_like(x) * 2, x)", x=floats(2, low=0.5))
table.add(
    "Polygamma", "tf.math.polygamma(a, x)", a=[1.5, -1.0, 1.0], x=[1.0, 1.0, -0.5], smooth=False
)

for name, ops in [
    ("real", "Real"),
    ("imag", "Imag"),
    ("angle", "Angle"),
    ("conj", "Conj"),
    ("abs", "ComplexAbs"),
]:
    source = f"tf.math.{name}(x)"
    table.add(ops, source, x=floats(2, 2, dtype="complex64"))
    table.add(ops, source, x=np.array([0, -1, 2j]), smooth=False)
    table.add("", source, x=floats(3))
    table.add("", source, x=[1, -2])
    table.add("", source, x=[True])
table.add("Sign", "tf.sign(x)", x=floats(3, dtype="complex64"))
table.add("Sign", "tf.sign(x)", x=np.array([0, 3 + 4j]), smooth=False)
table.add("Complex", "tf.complex(x, y)", x=floats(2, 1), y=floats(3))
table.add("Complex", "tf.complex(x, y)", x=floats(2, dtype="float64"), y=floats(2))
table.add("Complex", "tf.complex(x, x)", x=[1])

for dtype in (
    "bool",
    "int8",
    "uint8",
    "int32",
    "uint32",
    "uint64",
    "float16",
    "float64",
    "complex128",
):
    table.add(
        "Cast",
        f"tf.cast(x, '{dtype}')",
        x=[0.0, 0.3, 1.8, 100.6],
        smooth=dtype[-2:] in ("64", "28"),
    )
    table.add("Cast", f"tf.cast(x, '{dtype}')", x=np.array([-200, -1, 0, 300]))
    table.add("Cast", "tf.cast(x, tf.float32)", x=np.array([0, 1, 100]).astype(dtype), smooth=False)
# tests/library/test_math.py has the 64-bit limits, where TensorFlow itself overflows.
for dtype in ("bool", "int8", "uint8", "int32", "uint32", "float16", "float64", "complex128"):
    source = f"tf.saturate_cast(x, '{dtype}')"
    table.add("", source, x=[-np.inf, -1e20, -1.5, 7.5, 300, 1e20], smooth=False)
    table.add("", source, x=[-(2**31), -1, 300, 2**31 - 1])
table.add(
    "Cast", "tf.cast(x, tf.float64), tf.cast(x, tf.bool)", x=np.array([1j, 2 + 1j], "complex64")
)
table.add("Cast", "tf.cast(x, tf.int32)", x=[-1.8, np.nan, np.inf, 3e10])
table.add("Cast", "tf.cast(tf.cast(x, tf.int32), tf.float32)", x=floats(2))
table.add("Cast", "tf.cast(0.1, tf.float64), tf.cast([1, 2], tf.float32), tf.cast(True, tf.int32)")
table.add("Cast", "tf.zeros(tf.cast(tf.shape(x), tf.int64))", x=floats(2, 3))
table.add("Cast", "tf.gather(tf.cast(x, tf.float64), [1, 1])", x=floats(3, 2))
table.add(
    "Cast",
    "tf.cast(tf.IndexedSlices(x, tf.constant([1]), tf.constant([3])), tf.float64)",
    x=floats(1),
)
table.add("Cast", "tf.cast(x, tf.float32)", x=["1"])
table.add("Cast", "tf.cast(x, tf.string)", x=[1])
table.add("", "tf.cast(x, 'nonsense')", x=[1])
