import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()


def add(source, **options):
    table.add("VectorizedMap", source, **options)


add("tf.vectorized_map(lambda a: tf.sin(a) * a[0], x)", x=floats(4, 3))
add(
    "tf.vectorized_map(lambda a: tf.tanh(a[None] @ w + b)[0], x)",
    x=floats(4, 3),
    w=floats(3, 2),
    b=floats(2),
)
for flip_a, flip_b in ((True, False), (False, True), (True, True)):
    add(
        "tf.vectorized_map(lambda a: "
        f"tf.sin(tf.matmul(w, tf.matmul(a, w, {flip_a}, {flip_b}))), x)",
        x=floats(3, 2, 2),
        w=floats(2, 2),
    )
add(
    """
    def fn(row):
        return {"sum": row["a"] + row["b"][0], "fixed": (1, w * 2), "same": row["a"], "none": None}
    tf.vectorized_map(fn, {"a": x, "b": [y]})
    """,
    x=floats(3, 2),
    y=floats(3),
    w=floats(2),
)
add("tf.vectorized_map(lambda p: p[0] * p[1], (x, 2 * y))", x=floats(3, 2), y=floats(1, 2))
add("tf.vectorized_map(lambda a: a * a * w, 2 * x)", x=floats(1, 2), w=floats(2))
add("tf.vectorized_map(lambda a: tf.exp(a) * w, x)", x=floats(0, 2), w=floats(2))
add("tf.vectorized_map(lambda a: a * w, x)", x=floats(3, 0), w=floats(1))
add(
    "tf.vectorized_map(lambda a: a * a * w, x)",
    x=floats(3, 2, dtype="complex64"),
    w=floats(2, dtype="complex64"),
)
add("tf.vectorized_map(lambda a: a + a[0], x)", x=ints(3, 2, dtype="uint32"))
add("tf.vectorized_map(lambda a: a // a[0], x)", x=ints(3, 2, low=1))
add("tf.vectorized_map(lambda a: tf.concat([a[1:], ['z']], 0), x)", x=[["a", "b"], ["c", "d"]])
add("tf.vectorized_map(lambda p: p[0][p[1]] * w, (x, i))", x=floats(3, 4), i=[2, 0, 3], w=floats())
add(
    "tf.vectorized_map(lambda k: tf.gather(2 * w, k) ** 2, i)",
    w=floats(4, 2),
    i=[[2, 0], [2, 3], [1, 1]],
)
add(
    """
    inner = lambda a: tf.vectorized_map(lambda b: tf.sin(b * a[0]) * w, a)
    tf.vectorized_map(inner, x)
    """,
    x=floats(2, 3, 2),
    w=floats(2),
)
add(
    """
    inner = tf.function(lambda a: tf.sin(a) * w)
    tf.vectorized_map(lambda a: inner(inner(a)), x)
    """,
    x=floats(3, 2),
    w=floats(2),
)
add(
    """
    def gradient(pair):
        with tf.GradientTape() as tape:
            tape.watch(w)
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(pair[1][None], pair[0][None] @ w)
        return tape.gradient(loss, w)
    tf.vectorized_map(gradient, (x, labels))
    """,
    x=floats(4, 3),
    labels=[1, 0, 1, 1],
    w=floats(3, 2),
)
add(
    """
    def gradient(image):
        with tf.GradientTape() as tape:
            tape.watch(w)
            y = tf.nn.max_pool2d(tf.nn.conv2d(image[None], w, 1, "SAME"), 2, 2, "VALID") ** 2
        return tape.gradient(y, w)
    tf.vectorized_map(gradient, x)
    """,
    x=floats(2, 4, 4, 1),
    w=floats(2, 2, 1, 2),
    tolerance=5,
)
add(
    """
    @tf.custom_gradient
    def square(a):
        return a * a, lambda upstream: 2 * a * upstream
    tf.vectorized_map(square, x)
    """,
    x=floats(3, 2),
)

# Rows that go different ways. tests/autodiff has those that TensorFlow cannot run.

add(
    "tf.vectorized_map(lambda a: tf.cond(a[0] > 0, lambda: tf.sin(a) * w, lambda: a * a), 2 * x)",
    x=[[1.0, 2.0], [-1.0, 0.5], [0.3, -2.0]],
    w=floats(2),
)
add(
    "tf.vectorized_map(lambda a: tf.cond(p, lambda: tf.sin(a) * w, lambda: a * a), x)",
    p=True,
    x=floats(3, 2),
    w=floats(2),
)
add(
    """
    def fn(pair):
        step = lambda i, a: (i + 1, tf.sin(a * pair[0]))
        return tf.while_loop(lambda i, a: i < pair[1], step, (0, pair[0]))[1]
    tf.vectorized_map(fn, (x, n))
    """,
    x=floats(3, 2),
    n=[2, 2, 2],
)
add("tf.vectorized_map(lambda a: tf.unique(a)[0], x)", x=[[1, 2, 1], [4, 4, 3]])
add("tf.vectorized_map(lambda a: tf.numpy_function(np.sort, [a], tf.int32), x)", x=ints(2, 3))

# Refused.

for source in (
    "tf.vectorized_map(lambda a: tf.unique(a)[0], x, fallback_to_while_loop=False)",
    "tf.vectorized_map(lambda a: tf.range(a[0]), x)",
    "tf.vectorized_map(lambda a: tf.gather([1, 2], a), x)",
    "tf.vectorized_map(lambda a: 1 // (a - 3), x)",
    "tf.vectorized_map(lambda a: a, ())",
    "tf.vectorized_map(3, x)",
):
    table.add("", source, x=np.int32([[1, 2], [3, 4]]))
table.add("", "tf.vectorized_map(lambda p: p[0] + p[1], (x, y))", x=floats(2), y=floats(3))
table.add("", "tf.vectorized_map(lambda a: a, x)", x=1, traced=False)
