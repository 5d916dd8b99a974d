from tests.cases.table import Table, floats, ints

table = Table()

x = floats(2, 3)

table.add(
    "EagerPyFunc",
    """
    def fn(a, b):
        return tf.sin(a) * b if b.numpy().sum() > -100 else a
    tf.py_function(fn, [x, y], x.dtype)
    """,
    x=x,
    y=floats(3),
)
for source in (
    "tf.py_function(lambda a: [tf.exp(a), a], [x], tf.TensorSpec(None, x.dtype))",
    "tf.py_function(lambda a: tf.gather(a, [1, 1]), [x], [x.dtype])",
    "tf.py_function(lambda a: tf.sin(a), [tf.py_function(tf.exp, [x], x.dtype)], x.dtype)",
    "tf.cond(tf.size(x) > 0, lambda: tf.py_function(tf.sin, [x], x.dtype), lambda: x)",
):
    table.add("EagerPyFunc", source, x=x)
# On integers, since TensorFlow's gradient fails unless every input and output is a float.
for source in (
    "tf.py_function(lambda a: (a * a, 'text', 2), [i], [i.dtype, tf.string, tf.int64])",
    "tf.py_function(Tout=i.dtype)(lambda a, n: a ** int(n))(i, 3)",
    "tf.py_function(lambda s: s.values * 2, [tf.IndexedSlices(i, tf.constant([3, 1]))], i.dtype)",
):
    table.add("EagerPyFunc", source, i=ints(2, 3))
table.add(
    "EagerPyFunc", "tf.py_function(lambda a: a.numpy() * 2, [x], x.dtype)", x=1.5, smooth=False
)
table.add("EagerPyFunc", "tf.py_function(lambda: 1.5, [], tf.float64)")
table.add("EagerPyFunc", "tf.py_function(lambda a: None, [x], []), x", x=x, traced=False)
table.add("EagerPyFunc", "tf.py_function(lambda s: s.numpy() + b'!', [s], tf.string)", s="hi")

table.add("PyFunc", "tf.numpy_function(np.sinh, [x], tf.float32)", x=x)
table.add("PyFuncStateless", "tf.numpy_function(np.sinh, [x], tf.float32, stateful=False)", x=x)
table.add("PyFunc", "tf.numpy_function(Tout=tf.int32)(lambda a, b: a * b)(i, i)", i=ints(3))
table.add("PyFunc", "tf.numpy_function(lambda a: (a.T, a > 0), [x], [tf.float32, tf.bool])", x=x)
table.add("PyFunc", "tf.numpy_function(lambda s: s[::-1], [s], tf.string)", s=["a", "bc"])
table.add("PyFunc", "tf.numpy_function(lambda: 'text', [], tf.string)")
table.add("PyFunc", "tf.numpy_function(lambda: np.array(['a', 'bc']), [], tf.string)")

for function in ("tf.py_function", "tf.numpy_function"):
    for arguments in (
        "lambda a: None, [x], tf.float32",
        "lambda a: a, [x], tf.int32",
        "lambda a: 1.5, [x[0]], tf.float32",
        "lambda a: a, [x], [tf.float32, tf.float32]",
        "lambda: 1, [x], tf.int32",
        "lambda a: int('one'), [x], tf.int32",
        "lambda a: {}[0], [x], tf.int32",
        "lambda a: next(iter([])), [x], tf.int32",
        "lambda a: a, [x]",
        "lambda a: a, Tout=tf.float32",
    ):
        table.add("", f"{function}({arguments})", x=floats(2))
table.add("", "tf.py_function(3, [x], tf.float32)", x=floats(2))
table.add("", "isinstance(tf.py_function(lambda: None, [], []), tf.Operation)")
