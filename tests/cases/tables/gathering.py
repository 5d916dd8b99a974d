import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for i in ([2, 0, 2], 1, [[0], [2]], ints(0), np.array([1], "int64"), np.array([1], "int16")):
    table.add("GatherV2", "tf.gather(x, i)", x=floats(3, 2), i=i)
for i in ([-1], [3], [[0, 7]], [0.0]):
    table.add("GatherV2", "tf.gather(x, i)", x=floats(3, 2), i=i)
for axis in (1, -1, -3, 3):
    table.add("GatherV2", f"tf.gather(x, i, axis={axis})", x=floats(2, 3, 2), i=[[1, 1], [0, 1]])
table.add("GatherV2", "tf.gather(x, 1, axis=axis)", x=floats(2, 3), axis=1)
table.add("GatherV2", "tf.gather(x, [-1], axis=1)", x=floats(2, 3))
table.add("GatherV2", "tf.gather(x, [-1])", x=floats(3))
table.add("GatherV2", "tf.gather(x, 0)", x=floats())
table.add("GatherV2", "tf.gather(x, [0])", x=floats(0, 2))
table.add("GatherV2", "tf.gather(x, [1])", x=floats(2, 0))
table.add("GatherV2", "tf.gather(x, [])", x=ints(2))
for arguments in (
    "batch_dims=1",
    "axis=2, batch_dims=1",
    "axis=1, batch_dims=-1",
    "batch_dims=2",
    "axis=-1, batch_dims=1",
):
    table.add("GatherV2", f"tf.gather(x, i, {arguments})", x=floats(2, 3, 2), i=ints(2, 3, high=2))
for i in ([1, 0], [2, -1], [0, 0, 0]):
    table.add("GatherV2", "tf.gather(x, i, batch_dims=1)", x=floats(2, 3), i=i)
for arguments in ("1", "[[1]], axis=1", "[1, 0], batch_dims=1", "[2]", "-1"):
    table.add("GatherV2", f"tf.gather(x, {arguments})", x=[["a", "b"], ["c", "d"]])
for x in ([True, False], ints(2, dtype="uint32"), floats(2, dtype="complex64")):
    table.add("GatherV2", "tf.gather(x, [1, 1])", x=x)
table.add("", "tf.gather(tf.Variable(x), [1, 1])", x=ints(2, 2), traced=False)

for i in (
    [[1, 2], [0, 0], [1, 2]],
    [[1], [0]],
    [1, 0],
    [[[1]]],
    ints(0, 2),
    np.array([[1, 1]], "int64"),
):
    table.add("GatherNd", "tf.gather_nd(x, i)", x=floats(2, 3), i=i)
for i in ([[0, 3]], [[0, -1]], [[0, 0, 0]], 0):
    table.add("GatherNd", "tf.gather_nd(x, i)", x=floats(2, 3), i=i)
table.add(
    "GatherNd",
    "tf.gather_nd(x, [[1, 0], [0, 3]], bad_indices_policy='IGNORE')",
    x=ints(2, 3, low=1),
)
table.add("GatherNd", "tf.gather_nd(x, [[0]], bad_indices_policy='WRAP')", x=ints(2), traced=False)
# TensorFlow's gradient fails when there are no coordinates, so these are integers.
table.add("GatherNd", "tf.gather_nd(x, i)", x=ints(2, 3), i=ints(2, 0))
table.add(
    "GatherNd", "tf.gather_nd(x, [[1, 0]]), tf.gather_nd(x, [0, 1])", x=[["a", "b"], ["c", "d"]]
)
for batch_dims, shape in ((1, (2, 1)), (1, (2, 3, 2)), (2, (2, 3, 1)), (2, (2, 1)), (1, (3, 1))):
    table.add(
        "GatherNd", f"tf.gather_nd(x, i, {batch_dims})", x=floats(2, 3, 2), i=ints(*shape, high=2)
    )

table.add("ScatterNd", "tf.scatter_nd(i, u, [3, 2])", i=[[2], [0], [2]], u=floats(3, 2))
table.add(
    "ScatterNd", "tf.scatter_nd(i, u, shape)", i=[[[0, 1], [1, 1]]], u=floats(1, 2), shape=[2, 2]
)
table.add("ScatterNd", "tf.scatter_nd(i, u, [2])", i=ints(0, 1, dtype="int64"), u=floats(0))
table.add("ScatterNd", "tf.scatter_nd([[0], [5]], u, [2], 'IGNORE')", u=ints(2, low=1))
table.add("ScatterNd", "tf.scatter_nd([0, 1], u, [3])", u=ints(2, low=1))
table.add("ScatterNd", "tf.scatter_nd([0, 1], u, [2, 2])", u=ints(low=1))
for u in ([True, True], ints(2, dtype="uint32"), ints(3), ints(2, 1)):
    table.add("ScatterNd", "tf.scatter_nd([[1], [1]], u, [2])", u=u)
for i in ([[2]], [[-1]], [[0, 0]]):
    table.add("ScatterNd", "tf.scatter_nd(i, [1], [2])", i=i)

for kind in ("Update", "Add", "Sub"):
    name, source = f"TensorScatter{kind}", f"tf.tensor_scatter_nd_{kind.lower()}(x, i, u)"
    table.add(name, source, x=floats(3, 2), i=[[2], [0]], u=floats(2, 2))
    table.add(name, source, x=floats(2, 2), i=np.array([[1, 0]], "int64"), u=floats(1))
    table.add(name, source, x=floats(2), i=[[1], [1]], u=floats(2, seed=1), smooth=kind != "Update")
    table.add(name, source, x=ints(2, dtype="uint32"), i=[[1]], u=np.array([11], "uint32"))
    table.add(name, source, x=ints(2), i=ints(0, 1), u=ints(0))
    table.add(name, source, x=ints(2), i=[[2]], u=[1])
    table.add(name, source, x=ints(2, 2), i=[[0]], u=[1])
table.add("TensorScatterUpdate", "tf.tensor_scatter_nd_update(x, [[1]], ['c'])", x=["a", "b"])
