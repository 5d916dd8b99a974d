import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for key in (
    "1",
    "-1, 2",
    ":, :2",
    "1:, ::2, -1",
    "..., 0",
    "None, 0, ..., None",
    "...",
    "()",
    "[1, 0]",
    "::-1",
    "0, None, ::-2",
    "..., 5:0:-1",
    ":, 0:2:-1",
    ":, -9::-1",
    ":, 2:1",
    ":, -9:9",
    ":2**40",
    ":, ::2**40",
    "np.int64(1), np.array(0)",
    "2",
    "-3",
    "0, 0, 0, 0",
    "..., ...",
    "::0",
    "1.0",
    "'a'",
    ":1.5",
    "np.array([0, 1])",
    "True",
):
    table.add("StridedSlice StridedSliceGrad", f"x[{key}]", x=floats(2, 3, 2))
for key in ("1", "1, 0", "::-1, None, 1:", "2", "0, 0, 0"):
    table.add("StridedSlice", f"x[{key}]", x=[["a", "b"], ["c", "d"]])
for key in ("None", "...", "0", ":"):
    table.add("StridedSlice", f"x[{key}]", x=floats())
for x in (
    floats(0, 2),
    ints(2, 2, dtype="uint64"),
    [[True, False]],
    floats(2, 2, dtype="complex64"),
):
    table.add("StridedSlice", "x[::-1, 1]", x=x)
table.add("StridedSlice", "x[i]", x=floats(3, 2), i=-1)
table.add("StridedSlice", "x[i]", x=floats(3, 2), i=3)
table.add("StridedSlice", "x[i]", x=floats(3, 2), i=[0, 1])
table.add("StridedSlice", "x[i]", x=floats(3, 2), i=np.uint8(1))
table.add("StridedSlice StridedSliceGrad", "x[i]", x=floats(3, 2), i=np.int64(1))
table.add("StridedSlice", "x[i:, 0]", x=floats(3, 2), i=np.int64(1))
table.add("StridedSlice", "x[i:j:k, :1]", x=floats(4, 2), i=3, j=0, k=-2)
table.add("StridedSlice", "tf.Variable(x)[1:, 0]", x=ints(3, 2), traced=False)
table.add("", "list(x)", x=floats(2, 2))
table.add("", "x[x > 0]", x=floats(2, 3))
table.add("", "x[np.array([True, False])]", x=floats(2, 3))

for arguments in (
    "[0, 1], [2, 3]",
    "[1], [0], [-1], end_mask=1",
    "[0, 0, 1], [0, 0, 2], [1, 1, 1], ellipsis_mask=1, new_axis_mask=2, shrink_axis_mask=4",
    "[1], [0], [-1], shrink_axis_mask=1",
    "[0, 1], [2]",
):
    table.add("StridedSlice", f"tf.strided_slice(x, {arguments})", x=floats(2, 3))
table.add("StridedSlice", "tf.strided_slice(x, i, i + 1)", x=floats(2, 3), i=[1, 1])

for arguments in (
    "[0, 1], [2, 1]",
    "[1, 1], [-1, -1]",
    "[2, 0], [0, 3]",
    "[1, 0], [2, 1]",
    "[-1, 0], [1, 1]",
    "[0, 0], [1, -2]",
    "[0], [1]",
):
    table.add("Slice", f"tf.slice(x, {arguments})", x=floats(2, 3))
table.add(
    "Slice Pad", "tf.slice(x, begin, [1, -1])", x=floats(2, 3), begin=np.array([1, 1], "int64")
)
table.add("Slice", "tf.slice(x, [1], size)", x=["a", "b", "c"], size=[1])
table.add("Slice", "tf.slice(x, none, none)", x=floats(), none=ints(0))
