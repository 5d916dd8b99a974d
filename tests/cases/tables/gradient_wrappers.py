from tests.cases.table import Table, floats

table = Table()

x, w = floats(2, 3), floats(3, 2)

for source in (
    "tf.recompute_grad(lambda a, b: tf.tanh(tf.sin(a) @ b))(x, w)",
    "tf.recompute_grad(lambda a, b: (a * a, tf.exp(b)))(x, w)",
    "tf.recompute_grad(lambda a, b: a * a)(x, w)",
    "tf.recompute_grad(lambda a, b: a * tf.sin(b))(x, x)",
    "tf.recompute_grad(lambda p: {'y': p['a'] @ p['b'][0]})({'a': x, 'b': [w]})",
    "tf.recompute_grad(lambda a: tf.recompute_grad(tf.sin)(a) * a)(x)",
):
    table.add("", source, x=x, w=w)
table.add("", "tf.recompute_grad(lambda a, k: a * a * k)(x, k=3.0)", x=x, traced=False)
table.add(
    "",
    """
    x, v = tf.ones([2, 3]), tf.Variable([[0.1, 0.2], [0.3, -0.4], [0.5, 0.6]])
    with tf.GradientTape() as tape:
        y = tf.recompute_grad(lambda a: tf.tanh(a @ v) + tf.gather(v, [0, 0]))(x)
    tape.gradient(y, v)
    """,
    traced=False,
)

table.add("", "tf.grad_pass_through(tf.round)(x) * x", x=x, smooth=False)
table.add("", "tf.grad_pass_through(lambda a, b: (a * 3, b * b))(x, w)", x=x, w=w, smooth=False)
table.add("", "tf.grad_pass_through(lambda a, b: a * b)(x, x)", x=x)

for source in (
    "tf.RegisterGradient(3)",
    "tf.RegisterGradient('Sin')(lambda op, upstream: upstream)",
    "tf.RegisterGradient('StopGradient')(lambda op, upstream: upstream)",
    "tf.no_gradient('Sin')",
    "tf.no_gradient(None)",
):
    table.add("", source, traced=False)

for arguments in (
    "lambda a, b: tf.tanh(a @ b), [np.eye(2, 3), np.arange(6.0).reshape(3, 2) / 8]",
    "lambda a: tf.gather(a, [1, 1]) ** 2, [np.float32([1, 2])]",
    "lambda a: a[:1] * a * (1 + 2j), [np.array([1 + 1j, 2])]",
    "tf.abs, [np.array([3 + 4j])], delta=0.25",
    "lambda a: tf.complex(a, a * a), (np.array([1.0, 2.0]),)",
    "lambda a: tf.constant(1.0), [[1.0, 2.0]]",
    "lambda a: a, [np.zeros([0, 2])]",
    "tf.square, tf.ones(2)",
    "tf.square, [[1, 2]]",
    "lambda a: [a, a], [1.0]",
):
    source = f"tf.nest.map_structure(tf.constant, tf.test.compute_gradient({arguments}))"
    table.add("", source, traced=False)
