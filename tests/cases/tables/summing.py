import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for axis in (None, 0, -1, [0, 2], []):
    table.add("Sum", f"tf.reduce_sum(x, {axis})", x=floats(2, 3, 2))
table.add("Sum", "tf.reduce_sum(x, 1, keepdims=True)", x=floats(2, 3, dtype="complex64"))
table.add("Sum", "tf.reduce_sum(x, axis)", x=floats(2, 3), axis=[1])
table.add("Sum", "tf.reduce_sum(x, 0)", x=floats(0, 3))
table.add("Sum", "tf.reduce_sum(x)", x=floats())
table.add("Sum", "tf.reduce_sum(x)", x=np.array([100, 100], "int8"))
table.add("Sum", "tf.reduce_sum(x, 1)", x=ints(2, 3, high=2**32, dtype="uint32"))
table.add("Sum", "tf.reduce_sum(x, 2)", x=floats(2, 3))
table.add("Sum", "tf.reduce_sum(x, [0, 0])", x=floats(2, 3))
table.add("Sum", "tf.reduce_sum(x)", x=[True])
table.add("BroadcastGradientArgs", "x * y", x=floats(2, 1, 3), y=floats(4, 1))
