import textwrap

from tests.cases.table import Table, floats

table = Table()


def add(target, call, persistent=False, **options):
    """A case that records `y = target` with its floating-point inputs watched."""
    watched = [name for name in ("x", "w") if name in options]
    lines = [
        f"with tf.GradientTape(persistent={persistent}) as tape:",
        f"    tape.watch([{', '.join(watched)}])",
        f"    y = {target}",
        textwrap.dedent(call).strip(),
    ]
    table.add("", "\n".join(lines), **options)


x, w = floats(2, 3), floats(3, 2)

add("tf.tanh(x @ w)", "tape.jacobian(y, {'x': x, 'w': [w]})", x=x, w=w)
add("tf.nn.softmax(x)", "tape.jacobian(y, x)", x=x)
add("tf.reduce_sum(tf.exp(x))", "tape.jacobian(y, x)", x=x)
add("tf.sin(x * w)", "tape.jacobian(y, w)", x=x, w=floats())
add("x", "tape.jacobian(y, x)", x=floats(2))
add("x[:0] * 2", "tape.jacobian(y, x)", x=x)
add(
    "tf.gather(x * x, [1, 1, 0]) + tf.gather(w, [2, 0, 0])[:, :1]",
    "tape.jacobian(y, [x, w])",
    x=x,
    w=w,
)
add("x * x * 2j", "tape.jacobian(y, x)", x=floats(2, dtype="complex64"))
add("x * x", "tape.jacobian(y, [x, w])", x=x, w=w)
add("x * x", "tape.jacobian(y, [x, w], 'zero')", x=x, w=w)
add("tf.argmax(x)", "tape.jacobian(y, x)", x=x)
add("tf.function(lambda a: tf.exp(a) * a)(x)", "tape.jacobian(y, x)", x=x)
add("tf.cond(p, lambda: x * x * x, lambda: -x)", "tape.jacobian(y, x)", x=floats(3), p=True)
add(
    "tf.while_loop(lambda i, a: i < 2, lambda i, a: (i + 1, tf.sin(a * x)), (0, x))[1]",
    "tape.jacobian(y, x)",
    x=floats(3),
)
add("tf.vectorized_map(lambda a: tf.sin(a[None] @ w), x)", "tape.jacobian(y, [x, w])", x=x, w=w)
for chunk in (2, 4, 100):
    # TensorFlow cannot differentiate a Jacobian that it made in chunks.
    call = f"tf.stop_gradient(tape.jacobian(y, w, parallel_iterations={chunk}))"
    add("tf.sin(x @ w @ x)", call, True, x=x, w=w, smooth=False, tolerance=5)
add("tf.tanh(x @ w)", "tape.jacobian(y, [x, w], experimental_use_pfor=False)", True, x=x, w=w)
add("x * x", "tape.jacobian(y, x), tape.jacobian(y, x), tape.gradient(y, x)", True, x=floats(2))

table.add(
    "",
    """
    with tf.GradientTape() as outer:
        outer.watch(w)
        with tf.GradientTape() as inner:
            inner.watch(w)
            loss = tf.reduce_mean(tf.tanh(x @ w) ** 2)
        gradient = inner.gradient(loss, w)
    outer.jacobian(gradient, w)
    """,
    x=x,
    w=w,
)
table.add(
    "",
    """
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch(x)
            y = tf.exp(x * x[::-1])
        first = inner.jacobian(y, x)
        del y, inner
    outer.jacobian(first, x)
    """,
    x=floats(2),
)

add("tf.tanh(x @ w)", "tape.batch_jacobian(y, x)", x=x, w=w)
add("tf.sin(x[:, :1] * x)", "tape.batch_jacobian(y, x)", x=floats(2, 2, 3))
add("tf.sin(x - tf.reduce_mean(x, 0))", "tape.batch_jacobian(y, x)", x=x)
add("x * x", "tape.batch_jacobian(y, w)", x=x, w=floats(2, 1))
add("x[:, :0]", "tape.batch_jacobian(y, x)", x=x)
add(
    "tf.exp(x)",
    "tf.stop_gradient(tape.batch_jacobian(y, x, parallel_iterations=2))",
    True,
    x=x,
    smooth=False,
)
add("tf.exp(x)", "tape.batch_jacobian(y, x, experimental_use_pfor=False)", True, x=x)

for call in (
    "tape.jacobian(y, x), tape.jacobian(y, x)",
    "tape.jacobian(y, x), tape.gradient(y, x)",
    "tape.batch_jacobian(y, x), tape.batch_jacobian(y, x)",
    "tape.jacobian(y, x, 'some')",
    "tape.jacobian(y, x, parallel_iterations=1)",
    "tape.jacobian(y, x, experimental_use_pfor=False)",
    "tape.jacobian([y, y], x)",
    "tape.jacobian(y, 1.0)",
    "tape.jacobian(y, None)",
    "tape.batch_jacobian(y[0], x)",
    "tape.batch_jacobian(y, x[0])",
    "tape.batch_jacobian(y[:1], x)",
    "tape.batch_jacobian(y, [x])",
):
    add("x * x", call, x=x, traced="1.0" not in call)
