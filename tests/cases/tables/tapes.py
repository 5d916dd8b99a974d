"""The corners of differentiation where a user is surprised, with TensorFlow's answer to each."""

import textwrap

from tests.cases.table import Table

table = Table()

PRELUDE = """
def slope(f, x, **options):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    return tape.gradient(y, x, **options)
def jvp(f, x):
    with tf.autodiff.ForwardAccumulator(x, tf.ones_like(x)) as accumulator:
        y = f(x)
    return accumulator.jvp(y)
"""


def add(source, **values):
    """A case whose names are constants of its own, so that only its result is compared."""
    constants = [f"{name} = tf.constant({value!r})" for name, value in values.items()]
    table.add("", "\n".join([PRELUDE, *constants, textwrap.dedent(source).strip()]), traced=False)


# None, or zeros.

for body in (
    "tf.cast(tf.cast(x, tf.int32), tf.float32)",
    "tf.cast(x > 0, tf.float32)",
    "tf.cast(tf.argmax(x), tf.float32)",
    "tf.constant(x.numpy())",
    "tf.cast(x, tf.float64)",
    "tf.round(x)",
    "tf.math.ceil(x)",
    "tf.sign(x)",
    "x // 2",
    "tf.zeros_like(x)",
    "tf.stop_gradient(x)",
    "tf.Variable(x) * 2",
    "tf.Variable([0.0, 0.0]).assign_add(x) * 2",
):
    add(f"f = lambda x: {body}\nslope(f, x), jvp(f, x)", x=[0.5, -1.7])
add("slope(tf.round, x, unconnected_gradients='zero')", x=[0.5])
add("slope(lambda n: tf.cast(n, tf.float32) * 2, tf.Variable(4))")
add("slope(lambda x: slope(lambda x: 3 * x + 1, x), x)", x=2.0)
add(
    """
    v, frozen = tf.Variable(1.0), tf.Variable(2.0, trainable=False)
    derived = v * 2
    with tf.GradientTape() as tape:
        early = x * x
        tape.watch(x)
        y = derived * frozen * (early + x)
    tape.gradient(y, [v, derived, frozen, x])
    """,
    x=3.0,
)
add(
    """
    v = tf.Variable([1.0, 3.0])
    with tf.GradientTape(persistent=True) as tape:
        y = v * v * v
        inside = tape.gradient(y, v)
    outside = tape.gradient(y, v)
    [tape.gradient(*pair) for pair in [(inside, v), (outside, v), (y[0], v), (y, v[0])]]
    """
)

# NaN, or not.

for body in (
    "tf.norm(x[1:2])",
    "tf.norm(x, ord=1)",
    "tf.clip_by_norm(x[1:2], 1.0)",
    "tf.math.l2_normalize(x[1:2])",
    "tf.math.reduce_std(x * 0)",
    "tf.where(x > 0, x ** 0.5, 0.0)",
    "tf.where(x > 0, tf.where(x > 0, x, 1.0) ** 0.5, 0.0)",
    "tf.where(x > 0, tf.sqrt(x), 0.0)",
    "tf.where(x > 0, tf.math.log(x), 0.0)",
    "tf.where(x > 1, x, tf.math.log1p(tf.exp(100 * x)))",
    "tf.where(x == 0, 0.0, 1 / x)",
    "tf.math.divide_no_nan(1.0, x)",
    "x ** 0",
    "0.0 ** x",
    "slope(lambda x: x ** 1, x)",
    "slope(lambda x: slope(lambda x: x ** 2, x), x)",
    "tf.reduce_prod(x)",
    "tf.math.cumprod(x)",
    "tf.reduce_logsumexp(x - np.inf)",
):
    add(f"slope(lambda x: {body}, x)", x=[-4.0, 0.0, 9.0])

# Ties and kinks.

for body in (
    "tf.reduce_max(x)",
    "tf.reduce_min(-x)",
    "tf.math.top_k(x, 2).values",
    "tf.nn.max_pool2d(tf.reshape(x, [1, 2, 2, 1]), 2, 2, 'VALID')",
    "tf.maximum(x, 2.0)",
    "tf.maximum(2.0, x)",
    "tf.minimum(2.0, x)",
    "tf.nn.relu(x - 2)",
    "tf.nn.relu6(3 * x)",
    "tf.nn.leaky_relu(x - 2)",
    "tf.abs(x - 2)",
    "tf.clip_by_value(x, -1.0, 2.0)",
    "tf.norm(x, np.inf)",
):
    add(f"f = lambda x: {body}\nslope(f, x), jvp(f, x)", x=[2.0, -1.0, 2.0, 2.0])

# A tape holds the values that it saw.

add(
    """
    v = tf.Variable([2.0, 3.0])
    with tf.GradientTape() as tape:
        square = v * v
        v.assign([10.0, 20.0])
        y = square * v
    v.scatter_add(tf.IndexedSlices(tf.constant([5.0]), tf.constant([0])))
    tape.gradient(y, v)
    """
)

# Higher derivatives through traced control flow.

for body in (
    "for _ in tf.range(3):\n        x = tf.sin(x) * x",
    "while x < 10:\n        x = x * x",
    "if x > 0:\n        x = x ** 4",
):
    add(
        f"@tf.function\ndef f(x):\n    {body}\n    return x\n"
        "slope(lambda x: slope(lambda x: slope(f, x), x), x)",
        x=1.5,
    )

# Who sees whose work.

for outer, inner in (("tape", "accumulator"), ("accumulator", "tape")):
    add(
        f"""
        v = tf.Variable(3.0)
        tape = tf.GradientTape(persistent=True)
        accumulator = tf.autodiff.ForwardAccumulator(v, tf.constant(2.0))
        with {outer}, {inner}:
            y = v * v * v
        tape.gradient(accumulator.jvp(y), v)
        """
    )
add("tf.autodiff.ForwardAccumulator(x, 2 * x).jvp(x)", x=[1.0])
add("tf.autodiff.ForwardAccumulator([x, x], [x, x])", x=[1.0])

# Custom gradients.

for body in ("x * x", "np.square(x.numpy()) + tf.zeros([])"):
    add(
        f"""
        f = tf.custom_gradient(lambda x: ({body}, lambda upstream: 7 * x * upstream))
        slope(f, x), jvp(f, x), slope(lambda x: slope(f, x), x)
        """,
        x=[3.0, 4.0],
    )
for source in (
    "jvp(tf.function(tf.custom_gradient(lambda a: (a * a, lambda u: 7 * u))), x)",
    "slope(lambda b: tf.custom_gradient(lambda a: (a * b, lambda u: u))(x + 1), -x)",
    "slope(lambda b: tf.custom_gradient(lambda a: (a * b, lambda u: 5 * u))(b), x)",
    "slope(lambda b: tf.custom_gradient(lambda a, k: (a * k, lambda u: u))(2.0, k=b), x)",
    "slope(tf.custom_gradient(lambda a: (a, lambda u: tf.ones(3))), x)",
    "slope(tf.function(tf.custom_gradient(lambda a: (a, lambda u: tf.ones(3)))), x)",
    "slope(tf.custom_gradient(lambda a: (a, lambda u: (u, u))), x)",
    "slope(tf.custom_gradient(lambda a: (a, lambda u: None)), x)",
    "tf.function(lambda: tf.custom_gradient(lambda a: (a[::-1] * x, lambda u: u))"
    "(np.ones(2, 'f')))()",
):
    add(source, x=[1.0, 2.0])
