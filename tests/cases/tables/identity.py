from tests.cases.table import Table, floats, ints

table = Table()

table.add("PreventGradient", "tf.raw_ops.PreventGradient(input=x, message='no')", x=floats(2))

for x in (floats(2), ints(), ["a"]):
    table.add("Identity", "tf.identity(x)", x=x)
table.add("Identity", "tf.gather(tf.identity(x), [1])", x=floats(2, 2))
table.add("Identity", "tf.identity(tf.IndexedSlices(x, i, n))", x=floats(1), i=[1], n=[2])

table.add(
    "NoOp",
    """
    with tf.control_dependencies([tf.no_op(), tf.group(x + x)]):
        y = -x
    y
    """,
    x=floats(2),
)

table.add("StopGradient", "tf.stop_gradient(x)", x=floats(2), smooth=False)
table.add("StopGradient", "x * tf.stop_gradient(x)", x=floats(2), smooth=False)
table.add("StopGradient", "tf.stop_gradient([x, x])", x=ints(2))
table.add(
    "StopGradient",
    "tf.stop_gradient(tf.IndexedSlices(x, i, n))",
    x=floats(1),
    i=[1],
    n=[2],
    smooth=False,
)

table.add("IdentityN", "tf.identity_n([x, y, z])", x=floats(2), y=["a"], z=floats(dtype="float64"))
table.add("IdentityN", "tf.identity_n([x, y])[1]", x=floats(2), y=floats(1))

for shape in ("[2, 3]", "[None, 3]", "[3, None]", "[6]"):
    table.add("EnsureShape", f"tf.ensure_shape(x, {shape})", x=floats(2, 3))
table.add("EnsureShape", "tf.ensure_shape(x, [])", x="a")
# TensorFlow cannot trace this one.
table.add("EnsureShape", "tf.ensure_shape(x, None)", x=floats(2), traced=False)
