import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for name in ("ArgMax", "ArgMin"):
    find = f"tf.{name.lower()}"
    table.add(name, f"{find}(x), {find}(x, -1, tf.int32)", x=floats(2, 3, 2))
    table.add(name, f"{find}(x, axis)", x=floats(2, 3), axis=1)
    table.add(name, f"{find}(x, 1)", x=[[1, 5, 5, 1], [2, 2, 2, 2]])
    table.add(name, f"{find}(x, 1)", x=[[1, np.nan, 3], [np.nan, 2, 1], [np.nan] * 3])
    table.add(name, f"{find}(x)", x=[False, True, True])
    table.add(name, f"{find}(x)", x=np.array([5, 2**32 - 1, 0], "uint32"))
    table.add(name, f"{find}(x, 1)", x=floats(0, 2))
    table.add(name, f"{find}(x, 0)", x=floats(0, 2))
    table.add(name, f"{find}(x)", x=floats())
    table.add(name, f"{find}(x, 2)", x=floats(2, 3))
    table.add(name, f"{find}(x, [0])", x=floats(2, 3))
    table.add(name, f"{find}(x, output_type=tf.float32)", x=floats(2))

for k in (0, 1, 2, 4, 5, -1):
    table.add("TopKV2", f"tf.math.top_k(x, {k})", x=floats(2, 4))
table.add("TopKV2", "tf.math.top_k(x, k)", x=floats(2, 2, 3), k=2)
table.add("TopKV2", "tf.math.top_k(x, 2, index_type=tf.int64)", x=ints(2, 3))
table.add("TopKV2", "tf.math.top_k(x, 2).values", x=[5.0, 1.0, 5.0, 5.0], smooth=False)
table.add("TopKV2", "tf.math.top_k(x, 2)", x=np.array([5, 2**64 - 1, 0], "uint64"))
table.add("TopKV2", "tf.math.top_k(x, 2)", x=floats(0, 3))
table.add("TopKV2", "tf.math.top_k(x)", x=floats())
# Rows long enough to be searched and not sorted, with ties and without.
table.add("TopKV2", "tf.math.top_k(tf.range(3000) % 7, 4)")
table.add("TopKV2", "tf.math.top_k(tf.range(3000) * 7 % 3001, 4)")

for function in ("tf.sort", "tf.argsort"):
    table.add("", f"{function}(x), {function}(x, 0, 'DESCENDING')", x=floats(2, 3, 2))
    table.add("", f"{function}(x, -2)", x=floats(2, 3, 2))
    table.add("", f"{function}(x), {function}(x, direction='DESCENDING')", x=[1, 1, 0, 1, -4])
    table.add("", f"{function}(x)", x=np.array([127, -128, 0], "int8"))
    table.add("", f"{function}(x)", x=ints(4, high=2**32, dtype="uint32"))
    table.add("", f"{function}(x)", x=ints(2, 0))
    table.add("", f"{function}(x)", x=floats())
    table.add("", f"{function}(x, 1)", x=floats(2))
    table.add("", f"{function}(x, direction='UP')", x=floats(2))
    table.add("", f"{function}(x)", x=["b", "a"])
