import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for x in (floats(2, 3), floats(), ints(0, 2), [["a"]]):
    table.add("Shape Size Rank", "tf.shape(x), tf.size(x), tf.rank(x)", x=x)
table.add("Shape Size", "tf.shape(x, tf.int64), tf.size(x, tf.int64)", x=ints(2, 3))
# In a trace TensorFlow writes a constant of any dtype, and never reaches the op that refuses it.
table.add("Shape", "tf.shape(x, tf.float32)", x=ints(2), traced=False)

# What is known of a shape outlives being taken apart and put together again.
HALF_KNOWN = "x = tf.ensure_shape(x, [None, 3])\nsizes = tf.shape(x)\n"
for shape in (
    "sizes",
    "[sizes[0], sizes[-1], 2]",
    "tf.stack([sizes[1], sizes[0]])",
    "tf.concat([sizes[1:], [2], sizes[:1]], 0)",
    "tf.unstack(sizes)",
    "tf.reverse(sizes, [0])",
    "tf.gather(sizes, [1, 1])",
    "tf.pad(sizes, [[1, 0]])",
    "tf.cast(sizes, tf.int64)",
):
    table.add("Shape", f"{HALF_KNOWN}tf.zeros({shape})", x=np.zeros((2, 3), "int32"))

table.add("BroadcastArgs", "tf.broadcast_dynamic_shape(a, b)", a=[2, 1, 0], b=[3, 1])
table.add("BroadcastArgs", "tf.broadcast_dynamic_shape(a, a)", a=ints(0, dtype="int64"))
table.add("BroadcastArgs", "tf.broadcast_dynamic_shape(a, b)", a=[2], b=[3])
for other in ("[None, 1, None]", "[1]", "None", "[4]"):
    source = f"str(tf.broadcast_static_shape(tf.TensorShape([None, 3]), tf.TensorShape({other})))"
    table.add("", source, traced=False)

table.add("", "[tf.is_tensor(v) for v in (x, tf.Variable(1), 1, np.ones(1))]", x=1, traced=False)
table.add("", "[tf.get_static_value(v) for v in (x, tf.Variable(1), 3)]", x=[1], traced=False)
for value in (
    "tf.constant([1.5, 2.5])",
    "tf.constant('a')",
    "tf.identity(tf.constant(np.arange(200)))",
    "tf.shape(x)",
    "tf.range(3)",
    "tf.cast(tf.constant([1, 2]), tf.float32)",
    "tf.fill([2], 0.5)",
    "x",
):
    source = f"""
        seen = []
        look = tf.function(lambda x: seen.append(repr(tf.get_static_value({value}))))
        look.get_concrete_function(tf.TensorSpec([None, 3]))
        seen
    """
    table.add("", source, traced=False)
source = """
    seen = []
    look = tf.function(lambda x: seen.extend(tf.get_static_value(tf.stack([x, 2]), partial=True)))
    look.get_concrete_function(tf.TensorSpec([], tf.int32))
    seen[0], int(seen[1])
"""
table.add("", source, traced=False)
