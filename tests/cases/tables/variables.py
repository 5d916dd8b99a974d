import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()


def with_variable(source, first, shape="None"):
    """A program over a variable `v` that outlives each trace, and has the dtype of `x`."""
    return (
        "made = globals().setdefault('variables', {})\n"
        "with tf.init_scope():\n"
        "    if x.dtype not in made:\n"
        f"        first = tf.constant({first}, x.dtype)\n"
        f"        made.setdefault(x.dtype, tf.Variable(first, shape={shape}))\n"
        "v = made[x.dtype]\n"
        f"{source}"
    )


def update(ops, source, x, **inputs):
    """A case that starts with `v` holding `x`, and gives the value after an update."""
    x = np.asarray(x, object if np.asarray(x).dtype.kind == "U" else None)
    blank = f"np.full({x.shape}, '')" if x.dtype == object else f"np.zeros({x.shape})"
    source = with_variable(f"v.assign(x)\ntf.convert_to_tensor({source})", blank)
    table.add(ops, source, x=x, **inputs)


def gradient(ops, read, shape="None", **inputs):
    """A case that gives a gradient with respect to `v`, as a smooth function of `x`."""
    source = f"with tf.GradientTape() as tape:\n    y = {read} * x\n    loss = y * y\n"
    source += "tape.gradient(loss, v)"
    first = "np.arange(1.0, 7.0).reshape(3, 2)"
    table.add(ops, with_variable(source, first, shape), x=floats(2), **inputs)


MATRIX = floats(3, 2)
WORDS = ["a", "b", "c"]

update("AssignVariableOp ReadVariableOp", "v.assign(y)", MATRIX, y=floats(3, 2, seed=1))
update("", "v.assign(y)", MATRIX, y=floats(2, 2))
update("", "v.assign(y)", MATRIX, y=ints(3, 2))
update("", "v.assign(['x', 'y', 'z'])", WORDS)
for op, method in [("AssignAddVariableOp", "assign_add"), ("AssignSubVariableOp", "assign_sub")]:
    for x in (MATRIX, floats(), floats(0), ints(2, dtype="uint32"), floats(2, dtype="complex64")):
        update(op, f"v.{method}(y)", x, y=np.flip(x))
    update("", f"v.{method}(y)", MATRIX, y=floats(2))
    for shape in ([3, 2], [4, 2]):
        rows = f"tf.IndexedSlices(y, tf.constant([2, 2]), tf.constant({shape}))"
        update("", f"v.{method}({rows})", MATRIX, y=floats(2, 2))
    update("", f"v.{method}(tf.IndexedSlices(y, tf.constant([2])))", MATRIX, y=floats(1, 2))
table.add(
    "",
    with_variable("v.assign(x)\nv.assign_add(x).read_value()", "1", "tf.TensorShape(None)"),
    x=MATRIX,
)

for indices in ([2, 0, 2], 1, [[0], [1]], np.zeros(0, "int64"), [3], [-1]):
    update("ResourceGather", "v.sparse_read(i)", MATRIX, i=indices)
update("", "v.sparse_read(i)", WORDS, i=[2, 0])
update("", "v.sparse_read(i)", floats(), i=[0])

for indices in ([[0, 1], [2, 0]], [[1]], [[3, 0]], [[0, 0, 0]]):
    update("ResourceGatherNd", "v.gather_nd(i)", MATRIX, i=indices)
update("", "v.gather_nd(i)", WORDS, i=[[2]])
update("", "v.gather_nd(i)", ints(3, 2), i=[1, 1])

gradient("ResourceGatherNd", "v.gather_nd(i)", i=[[0, 1], [0, 1]])
gradient("ResourceGatherNd", "v.gather_nd(i)", i=[[2], [0]], any_size=False)  # or it is dense
gradient("ReadVariableOp", "v")
gradient("ResourceGather", "v.sparse_read(i)", i=[2, 0, 2])
gradient("ResourceGather", "v.sparse_read(i)", i=[[1], [1]])
update("VariableShape", "tf.raw_ops.VariableShape(input=v.handle)", MATRIX)
gradient("", "v.sparse_read(i)", shape="[None, 2]", i=[1])
gradient("", "(v.sparse_read(i) + v)", i=[2, 0, 2])
gradient("", "v[1]")

for name in ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max"):
    op, source = f"ResourceScatter{name}", f"v.scatter_{name.lower()}(tf.IndexedSlices(y, i))"
    update(op, source, MATRIX, i=[2, 0, 2], y=floats(3, 2, seed=1))
    update(op, source, MATRIX, i=np.array([[1], [1]]), y=floats(2, 1, 2))
    update(op, source, MATRIX, i=[0, 0], y=floats())
    update(op, source, MATRIX, i=1, y=floats(2))
    update(op, source, MATRIX, i=np.zeros(0, "int32"), y=floats(0, 2))
    update(op, source, np.int32([100, -7, -50]), i=[0, 0, 1, 2], y=[7, -2, 2, -3])
    update(op, source, np.uint32([2**32 - 1, 5]), i=[0, 1], y=np.uint32([2, 2**31]))
    update(op, source, floats(2, dtype="float16"), i=[1], y=floats(1, dtype="float16"))
    update(op, source, floats(2, dtype="complex64"), i=[1, 1], y=floats(2, dtype="complex64"))
    update(op, source, np.float32([np.nan, 1, 2]), i=[0, 1, 2], y=[1.0, np.nan, 0.0])
    update(op, source, MATRIX, i=[0, 3], y=floats(2, 2))
    update(op, source, MATRIX, i=[-1], y=floats(1, 2))
    update(op, source, MATRIX, i=[0], y=floats(2))
    update(op, source, MATRIX, i=[0], y=ints(1, 2))
update("", "v.scatter_div(tf.IndexedSlices(y, i))", np.int32([1]), i=[0], y=[0])
update("", "v.scatter_update(tf.IndexedSlices(y, i))", WORDS, i=[2, 2], y=["x", "y"])
update("", "v.scatter_update(tf.IndexedSlices(y, i))", WORDS, i=[0, 1], y="x")
update("", "v.scatter_update(tf.IndexedSlices(y, i))", [True, True], i=[1], y=[False])
update("", "v.scatter_add(y)", MATRIX, y=MATRIX)

for name in ("Update", "Add", "Sub", "Min", "Max"):
    op, source = f"ResourceScatterNd{name}", f"v.scatter_nd_{name.lower()}(i, y)"
    update(op, source, MATRIX, i=[[0, 1], [2, 0], [0, 1]], y=floats(3))
    update(op, source, MATRIX, i=np.array([[[2]], [[0]]]), y=floats(2, 1, 2))
    update(op, source, ints(3), i=[[1]], y=[-4])
    update(op, source, MATRIX, i=np.zeros((0, 2), "int32"), y=floats(0))
    update(op, source, MATRIX, i=[[0, 2]], y=floats(1))
    update(op, source, MATRIX, i=[[0, -1]], y=floats(1))
    update(op, source, MATRIX, i=[[0]], y=floats(1))
    update(op, source, MATRIX, i=[[0, 0, 0]], y=floats(1))
update("", "v.scatter_nd_update(i, y)", WORDS, i=[[1]], y=["x"])

for key, y in [
    ("1", floats(2)),
    ("1", floats()),
    (":, 0", floats(3)),
    (":2", floats(2)),
    ("::-2, None", floats(2, 1, 2)),
    ("..., -1:", floats(3, 1)),
    ("-1, -1", floats()),
    ("2:1", floats(0, 2)),
    ("1", floats(3)),
    ("1", ints(2)),
    ("5", floats(2)),
]:
    update("ResourceStridedSliceAssign", f"v[{key}].assign(y)", MATRIX, y=y)
update("", "v[i:].assign(0)", MATRIX, i=1)
update("", "v[1].assign('x')", WORDS)
update("", "v[...].assign(y)", floats(), y=floats(seed=1))

for source in """
    repr(tf.Variable(0.1, name="a")), str(tf.Variable([[1], [2]])), repr(tf.Variable("a"))
    repr(tf.Variable([1.0], shape=tf.TensorShape(None)).assign([[1.0, 2.0]]))
    tf.Variable([1.0], shape=[None]).assign_add([1.0, 2.0])
    tf.Variable([1.0], shape=[2])
    tf.Variable([1.0], validate_shape=False).assign([1.0, 2.0])
    tf.Variable(lambda: [1, 2], dtype=tf.float64)
    tf.Variable(tf.constant(1), dtype=tf.float32)
    tf.Variable(tf.Variable([1, 2]))
    tf.Variable()
    tf.Variable(1.0, name="a/").name
    tf.Variable(1.0, name=3)
    tf.Variable(1.0, aggregation="x")
    tf.Variable(1.0, synchronization=tf.VariableSynchronization.ON_READ).trainable
    tf.Variable("a").assign_add("b")
    tf.Variable(1.0).assign(2.0, read_value=False)
    tf.Variable(1.0).assign(2.0).assign_add(1.0)
    list(tf.Variable([1, 2])), bool(tf.Variable(0)), int(tf.Variable(2.5))
    len(tf.Variable([1]))
    hash(tf.Variable(1))
    tf.Variable(1).__iadd__(1)
    tf.Variable([[1]])[0][0].assign(2)
""".strip().splitlines():
    table.add("", source, traced=False)
