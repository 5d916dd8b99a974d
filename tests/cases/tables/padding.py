import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for paddings in ("[[1, 0], [2, 1]]", "[[0, 0], [0, 0]]", "[[-1, 0], [0, 0]]", "[[1, 1]]", "[1, 1]"):
    table.add("Pad", f"tf.pad(x, {paddings})", x=floats(2, 3))
table.add("Pad", "tf.pad(x, paddings)", x=floats(2), paddings=np.array([[1, 2]], "int64"))
table.add("Pad", "tf.pad(x, paddings)", x=floats(), paddings=ints(0, 2))
for x in (floats(0), floats(1, dtype="complex64"), ints(1, dtype="uint32"), [True], ["a"]):
    table.add("Pad", "tf.pad(x, [[1, 1]])", x=x)
table.add("Pad", "tf.pad(x, [[1, 1]], 'wrap')", x=ints(2))
table.add("PadV2", "tf.pad(x, [[0, 1], [1, 0]], constant_values=7)", x=floats(1, 2))
table.add("PadV2", "tf.pad(x, [[0, 1]], constant_values='-')", x=["a"])
table.add("PadV2", "tf.pad(x, [[0, 1]], constant_values=c)", x=floats(1), c=floats(), smooth=False)
table.add("PadV2", "tf.pad(x, [[0, 1]], constant_values=[1])", x=ints(1))
for mode in ("reflect", "SYMMETRIC"):
    for paddings in ("[[1, 0], [2, 1]]", "[[2, 0], [0, 3]]", "[[3, 0], [0, 0]]"):
        table.add("MirrorPad", f"tf.pad(x, {paddings}, {mode!r})", x=floats(2, 3))
table.add("MirrorPad", "tf.pad(x, paddings, 'REFLECT')", x=floats(3), paddings=[[1, 2]])
table.add("MirrorPad", "tf.pad(x, [[1, 1]], 'REFLECT')", x=["a", "b"])

for multiples in ("[2, 3]", "[1, 1]", "[0, 2]", "[2]", "[1, 1, 2]", "[-1, 1]", "2"):
    table.add("Tile", f"tf.tile(x, {multiples})", x=floats(2, 2))
table.add("Tile", "tf.tile(x, n)", x=floats(2, 1), n=np.array([2, 3], "int64"))
table.add("Tile", "tf.tile(x, [])", x=floats())
table.add("Tile", "tf.tile(x, [2])", x=["a", "b"])
table.add("Tile", "tf.tile(x, [2**62, 2**62])", x=ints(2, 2), traced=False)

for arguments in (
    "2",
    "2, 0",
    "[2], -1",
    "[2, 0], 0",
    "[1, 0, 2], 1",
    "0, 1",
    "[1, 2], 1",
    "2, 2",
    "-1",
    "[-1, 2], 0",
    "[[1]]",
):
    table.add("", f"tf.repeat(x, {arguments})", x=floats(2, 3))
table.add("", "tf.repeat(x, n, 0)", x=floats(3), n=np.array([0, 2, 1], "int64"))
table.add("", "tf.repeat(x, n, 0)", x=floats(2), n=[2])
table.add("", "tf.repeat(x, n)", x="a", n=2)
table.add("", "tf.repeat(x, n)", x=floats(0), n=ints(0))

for axis in ("[0]", "[-1, 0]", "[]", "[2]", "[0, -2]", "0"):
    table.add("ReverseV2", f"tf.reverse(x, {axis})", x=floats(2, 3))
table.add("ReverseV2", "tf.reverse(x, axis)", x=["a", "b"], axis=[0])
table.add("ReverseV2", "tf.reverse(x, [0])", x=ints(3, dtype="uint16"))

for arguments in (
    "1, 1",
    "-4, -1",
    "[1, 2], [0, 1]",
    "[1, 1], [1, 1]",
    "1, 2",
    "[1, 1], [0]",
    "1, [0]",
):
    table.add("Roll", f"tf.roll(x, {arguments})", x=floats(2, 3))
table.add("Roll", "tf.roll(x, shift, 0)", x=floats(3), shift=2)
for x in (ints(0), ints(), ["a", "b"]):
    table.add("Roll", "tf.roll(x, 1, 0)", x=x)
table.add("Pad", "tf.pad(x, [[0, 2**30]] * 2)", x=floats(1, 1), traced=False)
table.add("Tile", "tf.tile(x, [2**25, 2**25])", x=floats(1, 1), traced=False)
