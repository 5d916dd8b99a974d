import numpy as np

from tests.cases.table import Table, floats

table = Table()

for arguments in (
    "4",
    "0",
    "2, 9, 3",
    "5, 0, -2",
    "5, delta=2",
    "2.5",
    "0, 1, 0.1",
    "0, 0.3, 0.1",
    "0, 1, 0.1, tf.float64",
    "3, dtype=tf.float32",
    "np.int64(3)",
    "2**31, 2**31 + 2",
    "tf.constant(3.5), dtype=tf.int32",
    "0, 1, 0.25, tf.int32",
    "3, dtype=tf.uint8",
    "-1",
    "0, 3, 0",
    "0, np.inf",
    "[3]",
    "[1, 2]",
):
    table.add("Range", f"tf.range({arguments})")
table.add("Range", "tf.range(start, limit)", start=np.array(1), limit=3.5)
table.add("Range", "tf.range(tf.shape(x)[0])", x=floats(3, 2))

for arguments in (
    "0.0, 1, 7",
    "0, 10, 4",
    "2.0, 3.0, 1",
    "0.0, 1.0, 0",
    "0j, 1j, 3",
    "0.0, np.inf, 3",
    "0.0, 1.0, -1",
    "0.0, 1.0, 3.0",
    "0, 1.0, 3",
    "0.0, 1.0, 3, axis=1",
):
    table.add("", f"tf.linspace({arguments})")
for axis in (0, 1, -1):
    table.add("", f"tf.linspace(x, y, 4, axis={axis})", x=floats(2, 1), y=floats(3))
table.add("", "tf.linspace(x, y, n)", x=floats(), y=floats(seed=1), n=np.array(3))
