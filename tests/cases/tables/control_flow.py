from tests.cases.table import Table, floats

table = Table()

# Calls

table.add(
    "PartitionedCall",
    """
    inner = tf.function(lambda a, b: {"product": tf.sin(a) * b, "same": a, "nothing": None})
    result = inner(x, y)
    inner(result["product"], result["same"])["product"]
    """,
    x=floats(2, 3),
    y=floats(3),
)
table.add(
    "StatefulPartitionedCall",
    """
    @tf.function
    def checked(a):
        tf.debugging.Assert(tf.reduce_all(a < 10), ["too large"])
        return tf.exp(a)
    checked(x)
    """,
    x=floats(3),
)
# An input that feeds only another output has zeros for a gradient, and one that feeds none, None.
table.add(
    "",
    "tf.function(lambda a, b, c: (a * a, b * b))(x, y, z)[0]",
    x=floats(2),
    y=floats(3),
    z=floats(1),
)
table.add("", "tf.function(lambda a: tf.gather(a, [2, 0, 2]))(x)", x=floats(3, 2))

# Branches

for sign in (True, False):
    table.add(
        "If",
        "tf.cond(p, lambda: tf.sin(x) * y, lambda: tf.exp(x) + x * x)",
        p=sign,
        x=floats(2, 3),
        y=floats(3),
    )
    table.add(
        "If",
        "tf.cond(p, lambda: (x[:1], {'a': 1}), lambda: (tf.tanh(x), {'a': 2}))",
        p=sign,
        x=floats(3),
    )
    table.add(
        "If",
        """
        inner = lambda: tf.cond(tf.reduce_sum(x) > 0, lambda: x * x * y, lambda: tf.cos(x * y))
        tf.cond(p, inner, lambda: tf.gather(x, [1, 1, 0]) * y)
        """,
        p=sign,
        x=floats(3),
        y=floats(3, seed=1),
    )
table.add("If", "tf.cond(p, lambda: [x], lambda: [-x])", p=True, x=floats(2))
table.add("", "tf.cond(p, lambda: x, lambda: 1)", p=True, x=floats(2))
table.add("", "tf.cond(p, x, x)", p=True, x=floats(2))
for index in (0, 1, 7, -1):
    table.add(
        "Case",
        "tf.switch_case(i, [lambda: x * x, lambda: tf.sin(x)], default=lambda: tf.exp(x) * x)",
        i=index,
        x=floats(2),
    )
for value in (-1.0, 0.5, 3.0):
    table.add("", "tf.case([(x < 0, lambda: -x), (x < 1, lambda: x * x)], lambda: x**3)", x=value)
table.add(
    "", "tf.case([(x > 0, lambda: x), (x > 1, lambda: -x)], lambda: x, exclusive=True)", x=2.0
)

# Loops

for rounds in (0, 1, 3):
    table.add(
        "While",
        "tf.while_loop(lambda i, h: i < n, lambda i, h: (i + 1, tf.tanh(h @ w + x)), (0, x))",
        n=rounds,
        x=floats(2, 2),
        w=floats(2, 2, seed=1),
        any_size=False,
    )
table.add(
    "While",
    """
    rotate = lambda i, a, b, c: (i + 1, b * b, tf.sin(c), a)
    tf.while_loop(lambda i, *_: i < 4, rotate, (0, x, y, z))[1]
    """,
    x=floats(2),
    y=floats(2, seed=1),
    z=floats(2, seed=2),
)
table.add(
    "While",
    """
    grow = lambda i, a: (i + 1, tf.concat([a, tf.sin(a)], 0))
    shapes = (tf.TensorShape([]), tf.TensorShape([None]))
    tf.while_loop(lambda i, a: i < 2, grow, (0, x), shape_invariants=shapes)
    """,
    x=floats(2),
)
table.add(
    "While",
    """
    def outer(i, a):
        inner = lambda j, b: (j + 1, tf.cond(j % 2 == 0, lambda: tf.sin(b) * y, lambda: b * b))
        return i + 1, tf.while_loop(lambda j, b: j <= i, inner, (0, a))[1]
    tf.while_loop(lambda i, a: i < 3, outer, (0, x))[1]
    """,
    x=floats(2, low=-1, high=1),
    y=floats(),
    any_rank=False,
)
table.add(
    "While",
    """
    def step(i, h, rows):
        h = tf.tanh(h * x[i])
        return i + 1, h, rows.write(i, h)
    start = 0, x[0], tf.TensorArray(x.dtype, 3)
    tf.while_loop(lambda i, *_: i < 3, step, start)[2].stack()
    """,
    x=floats(3, 2),
)
table.add(
    "", "tf.while_loop(lambda a: True, lambda a: [a * a], [x], maximum_iterations=2)", x=floats(2)
)
table.add("", "tf.while_loop(lambda a: a < 9, lambda a: (a * 2,), (x,))", x=1.5)
table.add(
    "",
    "tf.while_loop(lambda a, i: i < 2, lambda a, i: (tf.concat([a, a], 0), i + 1), [x, 0])",
    x=floats(2),
)
table.add(
    "",
    "tf.while_loop(lambda a, i: i < 1, lambda a, i: (tf.cast(a, 'int32'), i + 1), [x, 0])",
    x=floats(2),
)

# AutoGraph

for value in (-1.5, 0.5, 1.5):
    table.add(
        "If",
        """
        def shape(v):
            if v < 0:
                return v * v
            elif 0 <= v < 1 and not v == 0.75:
                w = tf.sin(v)
            else:
                w = tf.exp(v) if v > 1 or v > 100 else v
            return w * v
        shape(x)
        """,
        x=value,
        any_rank=False,
    )
table.add(
    "While",
    """
    total = tf.zeros_like(x[0])
    for row in x:
        if tf.reduce_sum(row) < -1:
            continue
        if tf.reduce_sum(total) > 1:
            break
        total += tf.sin(row) * row
    total * 1
    """,
    x=floats(5, 2),
    any_rank=False,
)
table.add(
    "While",
    """
    steps = 0
    while tf.reduce_sum(x) > 1:
        x, steps = tf.tanh(x), steps + 1
    x, tf.identity(steps)
    """,
    x=floats(2, low=0.5),
)
table.add(
    "",
    """
    for i in range(n):
        last = x * float(i)
    last * len(x), abs(x), tf.identity(int(x[0]))
    """,
    n=3,
    x=floats(2),
)

# Custom gradients

table.add(
    "CustomGradient",
    """
    @tf.custom_gradient
    def softplus(a):
        e = tf.exp(a)
        return tf.math.log(1 + e), lambda upstream: upstream * (1 - 1 / (1 + e))
    softplus(x) * softplus(x * x)
    """,
    x=floats(3),
)
table.add(
    "CustomGradient",
    """
    @tf.custom_gradient
    def pair(a, b):
        return (a * b, a + b), lambda first, second: (first * b + second, first * a + second)
    tf.cond(tf.reduce_sum(x) > -9, lambda: pair(x, y)[0], lambda: pair(y, x)[1])
    """,
    x=floats(2),
    y=floats(2, seed=1),
)
table.add(
    "",
    """
    @tf.custom_gradient
    def halving(a, b):
        return a * b, lambda upstream: (upstream / 2, None)
    halving(x, y)
    """,
    x=floats(2),
    y=floats(2, seed=1),
    smooth=False,
)
table.add(
    "",
    """
    @tf.custom_gradient
    def too_few(a, b):
        return a * b, lambda upstream: upstream
    too_few(x, y)
    """,
    x=floats(2),
    y=floats(2, seed=1),
)

# The slice that joins every layer: a training step with an unknown batch size, an embedding
# look-up, a while loop and a second derivative.

table.add(
    "",
    """
    embedding, kernel = tf.Variable(table), tf.Variable(w)

    specs = [tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)]

    @tf.function(input_signature=specs)
    def step(ids, labels):
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                rows = tf.nn.embedding_lookup(embedding, ids)
                h = tf.zeros([tf.shape(ids)[0], 3])
                t = 0
                while t < tf.shape(ids)[1]:
                    h = tf.tanh(h @ kernel + rows[:, t])
                    t += 1
                loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, h))
            slope = inner.gradient(loss, kernel)
            penalised = loss + tf.reduce_sum(slope * slope)
        of_rows, of_kernel = outer.gradient(penalised, [embedding, kernel])
        embedding.scatter_sub(tf.IndexedSlices(0.5 * of_rows.values, of_rows.indices))
        kernel.assign_sub(0.5 * of_kernel)
        return penalised, of_rows

    seen = [step(ids, labels), step(ids[:1, :2], labels[:1]), step(ids, labels)]
    seen, embedding, kernel, step.experimental_get_tracing_count()
    """,
    table=floats(5, 3),
    w=floats(3, 3),
    ids=[[0, 4, 4], [2, 1, 0]],
    labels=[2, 0],
    traced=False,
    smooth=False,
    tolerance=10,
)
