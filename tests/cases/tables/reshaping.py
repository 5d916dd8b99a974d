import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for shape in ("[3, 2]", "[-1]", "(1, -1, 2)", "[4]", "[-1, 4]", "[-2, 3]", "[[6]]"):
    table.add("Reshape", f"tf.reshape(x, {shape})", x=floats(2, 3))
# TensorFlow's optimizer takes this node for a no-op, so only its eager form refuses it.
table.add("Reshape", "tf.reshape(x, [-1, -1])", x=floats(2, 3), traced=False)
table.add("Reshape", "tf.reshape(x, -1)", x=ints(2, 3))
table.add("Reshape", "tf.reshape(x, [])", x=floats(1, 1, dtype="complex64"))
table.add("Reshape", "tf.reshape(x, shape)", x=floats(2, 3), shape=np.array([3, -1], "int64"))
table.add("Reshape", "tf.reshape(x, [tf.shape(x)[0], -1])", x=floats(2, 1, 2))
table.add("Reshape", "tf.reshape(tf.transpose(x), [-1])", x=[["a", "b"], ["c", "d"]])
table.add("Reshape", "tf.reshape(x, [-2])", x=["a", "b"])
for shape in ("[-1, 2]", "[0, -1]", "[5, 0]"):
    table.add("Reshape", f"tf.reshape(x, {shape})", x=floats(0, 3))
table.add("Reshape", "tf.reshape(x, [2**32, 2**32])", x=ints(2), traced=False)

for axis in ("0", "-1", "[1]", "3", "-4", "[0, 1]"):
    table.add("ExpandDims", f"tf.expand_dims(x, {axis})", x=floats(2, 3))
table.add("ExpandDims", "tf.expand_dims(x, axis)", x="a", axis=-1)

for axis in ("None", "0", "[0, -1]", "[0, 0]", "[]", "1", "3"):
    table.add("Squeeze", f"tf.squeeze(x, {axis})", x=floats(1, 2, 1))
table.add("Squeeze", "tf.squeeze(x)", x=[["a"]])
table.add("Squeeze", "tf.squeeze(x)", x=ints(0, 1, dtype="uint16"))

for perm in ("None", "[1, 2, 0]", "[0, 0, 1]", "[0, 1]", "[0, 1, 3]"):
    table.add("Transpose", f"tf.transpose(x, {perm})", x=floats(2, 1, 3))
# TensorFlow's gradient fails for negative axes, so these are integers.
table.add("Transpose", "tf.transpose(x, [-1, 0, 1])", x=ints(2, 1, 3))
table.add("Transpose InvertPermutation", "tf.transpose(x, p)", x=floats(2, 1, 3), p=[2, 0, 1])
table.add("Transpose", "tf.transpose(x, conjugate=True)", x=floats(2, 3, dtype="complex64"))
for x in (floats(), ints(0, 2), [["a", "b"]]):
    table.add("Transpose", "tf.transpose(x)", x=x)
for x in ([2, 0, 1], ints(0, dtype="int64"), [0, 0], [1, 2], [-1, 0], [[0]]):
    table.add("InvertPermutation", "tf.math.invert_permutation(x)", x=x)

for shape in ("[2, 2, 3]", "[2, 0]", "[3, 3]", "[2]", "[2, -1]"):
    table.add("BroadcastTo", f"tf.broadcast_to(x, {shape})", x=floats(2, 1))
table.add("BroadcastTo", "tf.broadcast_to(x, shape)", x=floats(), shape=[2, 2])
table.add("BroadcastTo", "tf.broadcast_to(x, [2, 1])", x=["a"])

for dtype in ("int32", "uint8", "float64", "bool"):
    table.add("Bitcast", f"tf.bitcast(x, tf.{dtype})", x=np.array([[1, 2**30]], "uint32"))
table.add("Bitcast", "tf.bitcast(x, tf.float32)", x=floats(dtype="complex64"))
table.add("Bitcast", "tf.bitcast(x[1:], tf.int16)", x=ints(3, dtype="int8"))
table.add("Bitcast", "tf.bitcast(x, tf.int16)", x=ints(0))
table.add("Bitcast", "tf.bitcast(x, tf.int64)", x=ints(3))
