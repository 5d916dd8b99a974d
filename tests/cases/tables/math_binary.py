import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

EDGES = np.array([0.0, 1.0, -2.5, np.inf, np.nan], "float32")
POSITIVE = {"low": 0.5, "high": 2.5}

# Each function, its op, and whether it takes complex numbers and integers.
FUNCTIONS = [
    ("math.add", "AddV2", True, True),
    ("math.subtract", "Sub", True, True),
    ("math.multiply", "Mul", True, True),
    ("math.divide", "RealDiv", True, True),
    ("math.truediv", "RealDiv", False, True),
    ("realdiv", "RealDiv", False, False),
    ("math.floordiv", "FloorDiv", False, True),
    ("math.floormod", "FloorMod", False, True),
    ("truncatediv", "TruncateDiv", False, True),
    ("truncatemod", "TruncateMod", False, True),
    ("math.pow", "Pow", True, True),
    ("math.squared_difference", "SquaredDifference", True, True),
    ("math.maximum", "Maximum", False, True),
    ("math.minimum", "Minimum", False, True),
    ("math.atan2", "Atan2", False, False),
    ("math.divide_no_nan", "DivNoNan", True, True),
    ("math.multiply_no_nan", "MulNoNan", True, False),
    ("math.xdivy", "Xdivy", True, False),
    ("math.xlogy", "Xlogy", True, False),
    ("math.xlog1py", "Xlog1py", True, False),
    ("math.less", "Less", False, True),
    ("math.less_equal", "LessEqual", False, True),
    ("math.greater", "Greater", False, True),
    ("math.greater_equal", "GreaterEqual", False, True),
    ("math.equal", "Equal", True, True),
    ("math.not_equal", "NotEqual", True, True),
]
# For complex numbers TensorFlow's gradients of these lack a conjugate, so they are not slopes.
UNCONJUGATED = {"SquaredDifference", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py"}

for name, op, takes_complex, takes_integers in FUNCTIONS:
    source = f"tf.{name}(x, y)"
    table.add(op, source, x=floats(2, 1, **POSITIVE), y=floats(3, **POSITIVE))
    table.add(op, source, x=EDGES.repeat(5), y=np.tile(EDGES, 5), smooth=False)
    table.add(op, source, x=floats(0, 2), y=floats())
    table.add(op, source, x=floats(2), y=floats(3))
    table.add(op, source, x=floats(2), y=floats(2, dtype="float64"))
    if takes_complex:
        x, y = floats(2, dtype="complex64"), floats(2, 2, dtype="complex64")
        table.add(op, source, x=x, y=y, smooth=op not in UNCONJUGATED)
    if takes_integers:
        table.add(op, source, x=[9, -9, 0, 4], y=[[4], [1]])
        table.add(op, source, x=np.array([-128, 100], "int8"), y=np.array(3, "int8"))
        table.add(op, source, x=np.array([1, 2**64 - 1], "uint64"), y=np.array(7, "uint64"))

for source in ("x // y", "x % y", "tf.truncatediv(x, y)", "tf.truncatemod(x, y)"):
    table.add("", source, x=[9, -9, 9, -9], y=[4, 4, -4, -4])
    table.add("", source, x=[5.5, -5.5, 1.0, 2.5], y=[-2.0, 2.0, 0.1, -np.inf], smooth=False)
    table.add("", source, x=[1, 2], y=[1, 0])
    table.add("", source, x=[-(2**31)], y=[1])
for source in ("x // y", "x % y"):
    table.add("", source, x=np.array([1], "uint32"), y=np.array([0], "uint32"))
    table.add("", source, x=np.array([-(2**63), 5]), y=np.array([-1, -1]))
table.add("", "x / 0, tf.math.mod(x, 2)", x=[1, 0, -1])
table.add("", "x // 0.1", x=np.array(1.0))
table.add("Pow", "x ** 0, x ** 1, x ** 2, x ** 0.5", x=[0.0, -2.0, 3.0], smooth=False)
table.add("Pow", "x ** 2, x ** 3, x ** -1", x=floats(3))
table.add("Pow", "tf.reduce_sum(tf.tile(x, [4000]) ** 2)", x=floats(3), tolerance=10)
table.add("Pow", "x ** y", x=[2, 3], y=[1, -1], traced=False)
table.add("Maximum", "tf.maximum(x, 5.0), tf.maximum(5.0, x) * 2", x=[5.0, 1.0], smooth=False)
table.add("Minimum", "tf.minimum(x, 5.0), tf.minimum(5.0, x) * 2", x=[5.0, 1.0], smooth=False)
table.add("", "tf.divide(1, 2), tf.divide(1, x), tf.math.divide_no_nan(1, x)", x=floats(2))
table.add("", "tf.truediv(1, x)", x=floats(2))
table.add("", "tf.add(1, x)", x=floats(2))

for symbol in ("+", "-", "*", "/", "//", "%", "**", "<", "<=", ">", ">=", "==", "!="):
    each = f"x {symbol} 2, 3 {symbol} x, [1, 2] {symbol} x, np.array([2.0]) {symbol} x"
    table.add("", each, x=floats(2, **POSITIVE))
    table.add("", each, x=[1, 2])
    table.add("", f"x {symbol} 0.5", x=[1, 2])
    table.add("", f"0.5 {symbol} x", x=[1, 2])
    table.add("", f"x {symbol} y", x=[1, 2], y=np.array([1, 2]))
    table.add("", f"x {symbol} x", x=[True])
    table.add("", f"x {symbol} None", x=[1.0])
    variable = f"v = tf.Variable([1.0, 2.0])\nv {symbol} x, x {symbol} v, 2 {symbol} v"
    table.add("", variable, x=floats(2, **POSITIVE), traced=False, smooth=False)
table.add("", "-x, abs(x)", x=floats(2))
table.add("", "+x", x=floats(2))
table.add("Add", "x + y, 'a' + x, tf.add(x, 'b')", x=["p", ""], y="q")
table.add("Add", "x + y", x=["p", ""], y=["a", "b", "c"])
# With unknown sizes that turn out to clash, the static shape is false, in TensorFlow too.
table.add("Equal NotEqual", "x == y, x != y", x=floats(2), y=floats(3), any_size=False)
table.add("Equal NotEqual", "x == y, x != y, x == 'a'", x=["a", "b"], y=[["b"], [""]])
table.add("Equal NotEqual", "x == y, x != y", x=["a", "b"], y=["a", "b", "c"], any_size=False)
table.add("Equal", "tf.equal(x, y)", x=["a", "b"], y=["a", "b", "c"])
table.add("Equal", "x == y", x="a", y="a")

TRUTHS = {"x": [True, False], "y": [[True], [False]]}
table.add("LogicalAnd LogicalOr LogicalNot", "x & y, x | y, x ^ y, ~x, True & x", **TRUTHS)
for name in ("and", "or", "xor"):
    table.add("", f"tf.math.logical_{name}(x, y)", **TRUTHS)
    table.add("", f"tf.math.logical_{name}(x, y)", x=[True], y=[1])
table.add("LogicalNot", "tf.logical_not(x)", x=True)
for dtype in ("int8", "int32", "uint8", "uint32"):
    x, y = ints(3, high=100, dtype=dtype), ints(2, 1, high=100, dtype=dtype)
    table.add("BitwiseAnd BitwiseOr BitwiseXor Invert", "x & y, x | y, x ^ y, ~x, 6 & x", x=x, y=y)
table.add("", "x & x", x=[1.0])
table.add("", "x & y", x=[1], y=[True])

table.add("SelectV2", "tf.where(c, x, y)", c=[[True], [False]], x=floats(3), y=floats(2, 1))
table.add("SelectV2", "tf.where(c, x, y)", c=[True, False], x=["a", "b"], y="c")
table.add("SelectV2", "tf.where(c, x, x + 1)", c=[True, False], x=ints(2, dtype="uint16"))
table.add("SelectV2", "tf.where(c, x, x)", c=[True, False], x=floats(3))

table.add("AddN", "tf.add_n([x, y, x])", x=floats(2), y=floats(2, seed=1))
table.add("AddN", "tf.add_n([x, x])", x=ints(2, high=2**32, dtype="uint32"))
table.add("AddN", "tf.add_n([x, y])", x=floats(2), y=floats(1))
table.add("", "tf.add_n([x])", x=floats(2))
table.add("", "tf.add_n([])")
SLICES = "s = tf.IndexedSlices(x, tf.constant([2, 2]), tf.constant([3]))\n"
table.add("", SLICES + "tf.add_n([s, s])", x=floats(2))
table.add("", SLICES + "tf.scalar_mul(3, s), tf.scalar_mul(2.0, x)", x=floats(2))
table.add("", "tf.scalar_mul(x, x)", x=floats(2))
