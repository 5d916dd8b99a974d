import numpy as np

from tests.cases.table import Table, floats

table = Table()


def add(ops, statement, **inputs):
    table.add(
        ops, f"tf.{statement}\ntf.constant(0)  # {statement.removeprefix('debugging.')}", **inputs
    )


for condition in (True, False, [True], [True, True]):
    add("Assert", "Assert(ok, ['x is', x, 3], summarize=2)", ok=condition, x=floats(2, 2))
for test in ("equal", "none_equal", "less", "less_equal", "greater", "greater_equal", "near"):
    for x in ([1.0, 1.5], [2.0, 2.0], [3.0, 2.5], [np.nan], floats(0)):
        add("", f"debugging.assert_{test}(x, y, message='no')", x=x, y=2.0)
for test in ("positive", "negative", "non_negative", "non_positive"):
    for x in ([1, 2], [0], [-1.0]):
        add("", f"debugging.assert_{test}(x)", x=x)
add("", "assert_equal(x, y)", x=["a"], y=["a"])
add("", "assert_equal(x, y)", x=[1, 2], y=[1, 2, 3])
add("", "assert_equal(x, y)", x=[1], y=[1.0])
add("", "assert_equal(x, 1)", x=[1.0])
add("", "assert_equal(x, 1)", x=np.int64([1]))
add("", "assert_less(x, 2)", x=[1.0])
add("", "assert_greater(1, 2)")
add("", "debugging.assert_near(x, 1.05, rtol=0.1)", x=1.0)
add("", "debugging.assert_near(x, x + 0.5, atol=0.6)", x=floats(2, dtype="complex64"))
add("", "debugging.assert_near(x, x)", x=[1])
for rank in ("2", "1", "[2]", "tf.constant(2, tf.int64)"):
    add("", f"assert_rank(x, {rank})", x=floats(2, 1))
for rank in (1, 2):
    add("", "assert_rank(x, rank)", x=floats(2), rank=rank)
for dtype in ("float32", "int32"):
    add("", f"debugging.assert_type(x, tf.{dtype})", x=floats(2))

for x in (floats(2, 2), floats(0), [1.0, np.nan], [-np.inf], [3e38, 3e38], [1]):
    smooth = np.size(x) == 4
    table.add("CheckNumerics", "tf.debugging.check_numerics(x, 'bad')", x=x, smooth=smooth)
    table.add("CheckNumerics", "tf.debugging.assert_all_finite(x, 'bad')", x=x, smooth=smooth)
for check in ("check_numerics", "assert_all_finite"):
    table.add("", f"tf.sqrt(tf.debugging.{check}(x, 'bad'))", x=[0.0], smooth=False)

# What is printed is checked in tests/ops/test_printing.py.
add("PrintV2 StringFormat", "print('x is', x, end='')", x=floats(2))
add("", "print(1, color='red')")
add("", "print(1, output_stream='stdout')")
