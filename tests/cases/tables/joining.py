import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for axis in (0, 1, -1, 3):
    table.add("Pack", f"tf.stack([x, y], {axis})", x=floats(2, 3), y=floats(2, 3, seed=1))
table.add("Pack", "tf.stack([x, 2])", x=floats())
table.add("Pack", "tf.stack([x, x], 1)", x=["a", "b"])
table.add("Pack", "tf.stack([x, y])", x=ints(2), y=ints(3))
table.add("Pack", "tf.stack([x, y])", x=ints(2), y=floats(2))
table.add("", "tf.stack([]), tf.stack([[1, 2]], -1), tf.stack(x)", x=ints(2))

for arguments in ("", "axis=-1", "num=2", "num=3", "axis=2"):
    table.add("Unpack", f"tf.unstack(x, {arguments})", x=floats(2, 3))
table.add("Unpack", "tf.unstack(x, 2)[1]", x=floats(2))
for x in (["a", "b"], ints(0, 2), ints(), ints(2, dtype="uint64")):
    table.add("Unpack", "tf.unstack(x)", x=x)

for axis in ("0", "-2", "1", "2", "[0]"):
    table.add("ConcatV2", f"tf.concat([x, y, x], {axis})", x=floats(2, 2), y=floats(1, 2))
table.add("ConcatV2 SplitV", "tf.concat([x, y], axis)", x=floats(2, 1), y=floats(2, 0), axis=-1)
table.add("ConcatV2", "tf.concat([x, x], axis)", x=floats(2), axis=np.int64(0))
table.add("ConcatV2", "tf.concat([[1], x], 0)", x=floats(2, dtype="complex64"))
for x in (["a"], [True], ints(2, dtype="uint32"), ints()):
    table.add("ConcatV2", "tf.concat([x, x], 0)", x=x)
table.add("ConcatV2", "tf.concat([x, y], 0)", x=ints(2, 2), y=ints(0))
table.add("ConcatV2", "tf.concat([x, y], 0)", x=ints(2), y=floats(2))
table.add("", "tf.concat([x], 0), tf.concat(x, 0)", x=floats(2))
table.add("", "tf.concat([], 0)")
for axis in (0, -1):
    source = f"tf.gather(tf.concat([x, y], {axis}), i)"
    table.add("ConcatV2", source, x=floats(2, 2), y=floats(2, 2, seed=1), i=[1, 2 + axis, 1])

for arguments in ("2", "3, -1", "1", "2, 1", "2, 2", "0"):
    table.add("Split", f"tf.split(x, {arguments})", x=floats(2, 3))
table.add("Split", "tf.split(x, 2, axis)[0]", x=floats(2, 2), axis=1)
table.add("Split", "tf.split(x, 2)", x=["a", "b"])
table.add("Split", "tf.split(x, 2)", x=ints(0))
for sizes in ("[1, 2]", "[-1, 0, 1]", "[1, 1]", "[-1, -1]", "[4, -1]", "tf.constant(3)"):
    table.add("SplitV", f"tf.split(x, {sizes}, 1)", x=floats(2, 3))
table.add("SplitV", "tf.split(x, sizes, num=2)", x=floats(3), sizes=np.array([2, 1], "int64"))
