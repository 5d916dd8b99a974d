from tests.cases.table import Table, floats, ints

table = Table()

x, w = floats(3, 2), floats(2)

for source in (
    "tf.map_fn(lambda a: tf.sin(a) * w, x)",
    "tf.map_fn(lambda p: p[0] * p[1]['b'], (x, {'b': x * w}), fn_output_signature=x.dtype)",
    "tf.map_fn(lambda a: {'n': tf.size(a), 'y': a * w}, x, {'n': tf.int32, 'y': x.dtype})",
    "tf.map_fn(lambda a: a * w, x, fn_output_signature=tf.TensorSpec([2], x.dtype))",
    "tf.map_fn(lambda a: tf.map_fn(lambda b: b * b * w[0], a), x)",
    "tf.map_fn(lambda a: a * w, x, infer_shape=False)",
    "tf.scan(lambda s, a: tf.tanh(s * w + a), x)",
    "tf.scan(lambda s, a: tf.tanh(s * w + a), x, reverse=True)",
    "tf.scan(lambda s, a: tf.tanh(s * a), x, w, reverse=True)",
    "tf.scan(lambda s, a: (s[1], s[0] * a[0] + a[1]), (x, x * x), (w, -w))",
    "tf.foldl(lambda s, a: tf.tanh(s * w + a), x)",
    "tf.foldr(lambda s, a: tf.tanh(s * w + a), x)",
    "tf.foldl(lambda s, a: {'p': s['p'] * a[0] + a[1]}, [x, x * x], {'p': w})",
    "tf.foldr(lambda s, a: tf.sin(s) * a, x, w)",
    "tf.foldl(lambda s, a: s * a, x[:1]) * w",
):
    table.add("", source, x=x, w=w)
for source in (
    "tf.map_fn(tf.sin, x, back_prop=False)",
    "tf.scan(tf.multiply, x, back_prop=False)",
    "tf.foldl(tf.multiply, x, back_prop=False)",
):
    table.add("", source, x=x, smooth=False)
table.add("", "tf.map_fn(lambda s: s[::-1], s)", s=[["a", "b"], ["c", "d"]])
table.add("", "tf.scan(lambda s, a: s + a, i, 100)", i=ints(4))

for source in (
    "tf.scan(tf.add, i[:0], i[0])",
    "tf.foldl(tf.add, i[:0], 1)",
    "tf.foldl(tf.add, i[:0])",
    "tf.foldl(lambda s, a: tf.concat([s, a], 0), i)",
    "tf.scan(lambda s, a: (s, a), i)",
    "tf.map_fn(tf.square, i[0, 0])",
    "tf.map_fn(tf.square, [])",
    "tf.map_fn(lambda a: (a, a), i)",
    "tf.map_fn(lambda a: a, (i, i[:1]))",
    "tf.map_fn(lambda a: tf.cast(a, tf.float32), i)",
    "tf.map_fn(lambda a: tf.range(a[0]), i)",
    "tf.map_fn(lambda a: a, i, fn_output_signature=tf.TensorSpec([3], tf.int32))",
):
    table.add("", source, i=[[1, 2], [3, 4]])
for source in (
    "tf.foldl(tf.add, [1, 2, 3])",
    "tf.scan(tf.add, tf.constant(1))",
    "tf.foldl(lambda total, a: total + a, np.arange(3.0), 0)",
    "tf.map_fn(lambda a: a * 2, tf.zeros([0, 2]))",
):
    table.add("", source, traced=False)
