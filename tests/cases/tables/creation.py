import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

table.add("Const", "tf.constant([[1, 2], [3, 4]])")
table.add("Const", "tf.constant(7, tf.float64, shape=[2, 1])")
table.add("Const", "tf.constant(['a', 'b'], shape=[1, 2])")
table.add("Const", "tf.constant([1, 2, 3], shape=[2])")
table.add("Placeholder", "x", x=floats(2))

for dtype in ("float32", "bfloat16", "complex64", "int8", "uint64", "bool", "string"):
    table.add("Fill", f"tf.zeros([2, 1], tf.{dtype})")
for dtype in ("float16", "complex128", "uint16", "bool"):
    table.add("Fill", f"tf.ones((1, 2), tf.{dtype})")
for shape in ("[]", "3", "[0, 2]", "tf.TensorShape([2])", "np.array([1, 2])", "[-1]", "[[2]]"):
    table.add("Fill", f"tf.zeros({shape})")
table.add("Fill", "tf.zeros([None, 2])")
table.add("Fill", "tf.zeros([2**40, 2**40])", traced=False)
table.add("Fill", "tf.zeros([2**30, 2**20])", traced=False)
table.add("Fill", "tf.ones([tf.shape(x)[0], 3])", x=ints(2, 1))
table.add("Fill", "tf.ones(shape)", shape=np.array([2, 1], "int64"))
table.add("Fill", "tf.fill([2, 2], x)", x=floats())
table.add("Fill", "tf.fill(dims, 'a')", dims=[2])
table.add("Fill", "tf.fill([2], x)", x=floats(2))
table.add("Fill", "tf.fill([-2], 1)")

for x in (floats(2, 1), floats(), ints(0, 2), ints(2, dtype="uint32"), [True, False]):
    table.add("ZerosLike", "tf.zeros_like(x)", x=x)
    table.add("OnesLike", "tf.ones_like(x)", x=x)
table.add("ZerosLike", "tf.zeros_like(x)", x=["a"])
table.add("", "tf.zeros_like(x, tf.bool), tf.ones_like(x, 'int64')", x=floats(2, 1))

table.add("OneHot", "tf.one_hot(x, 3)", x=[[0, 2], [-1, 3]])
table.add("OneHot", "tf.one_hot(x, 3, axis=0)", x=np.array([1, 255], "uint8"))
table.add("OneHot", "tf.one_hot(x, depth, 5, -1, axis=1)", x=ints(2, 2, high=3), depth=3)
table.add("OneHot", "tf.one_hot(1, 2, on, off)", on=floats(), off=floats(seed=1), smooth=False)
for arguments in ("2, dtype=tf.uint32", "2, 'y', 'n'", "2, True, False", "2, dtype=tf.bool", "0"):
    table.add("OneHot", f"tf.one_hot(x, {arguments})", x=[1, 0, 1])
for arguments in ("-1", "2, axis=2", "2, axis=-2", "2, 1, 0.5", "2, 'y'", "2, [1.0], [0.0]"):
    table.add("OneHot", f"tf.one_hot(x, {arguments})", x=[1, 0])
table.add("OneHot", "tf.one_hot(x, 2, 3, dtype=tf.float64)", x=ints(0))
table.add("OneHot", "tf.one_hot(x, 2)", x=[1.0])

table.add("", "tf.meshgrid(x, y)", x=floats(3), y=floats(2))
table.add("", "tf.meshgrid(x, y, x, indexing='ij')", x=ints(1), y=ints(2))
table.add("", "tf.meshgrid(x, y, x)", x=ints(2, 1), y=ints(3))
table.add("", "tf.meshgrid(x), tf.meshgrid()", x=ints(2))
table.add("", "tf.meshgrid([1], indexing='yx')")
table.add("", "tf.meshgrid([1], sparse=True)")
