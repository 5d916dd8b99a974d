"""Gradients taken inside a trace, and programs that use many parts at once."""

from tests.cases.table import Table, floats, ints

table = Table()

for source in (
    "tf.gradients(tf.sin(x) * y, [x, y])",
    "tf.gradients([x * y, x * x], x, grad_ys=[y, 2 * x])",
    "tf.gradients(x * x, [x, y], unconnected_gradients='zero')",
    "[g is None for g in tf.gradients(x * x, [x, y])]",
    "tf.gradients((a := 2 * x) * tf.exp(a) * y + x, [x, a], stop_gradients=[a])",
    "tf.gradients(tf.gradients(x**3 * y, x), [x, y])",
    "tf.gradients(tf.cond(x[0] > y[0], lambda: x * y, lambda: tf.sin(x)), x)",
    "tf.gradients(tf.cast(x, tf.int32), x)",
    "tf.hessians(tf.reduce_sum(tf.sin(x * y) * x[::-1]), [x, y])",
    "tf.hessians(tf.reduce_prod(m := tf.stack([x, y]) + 3), m)",
):
    table.add("", f"tf.function(lambda x, y: {source})(x, y)", x=floats(2), y=floats(2, seed=1))
table.add("", "tf.gradients(x * x, x)", x=floats(2), traced=False)

# An unknown batch size, an embedding look-up, a while loop and a second derivative.
table.add(
    "",
    """
    with tf.init_scope():
        embeddings = tf.Variable(np.linspace(-1, 1, 15).reshape(5, 3), dtype=tf.float32)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([3, 3])])
    def step(ids, w):
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                inner.watch(w)
                h = tf.nn.embedding_lookup(embeddings, ids)
                def body(i, h):
                    return i + 1, tf.tanh(h @ w)
                _, h = tf.while_loop(lambda i, h: i < tf.size(ids), body, (0, h))
                loss = tf.reduce_mean(tf.square(h - 0.5))
            loss += tf.reduce_sum(tf.square(inner.gradient(loss, w)))
        embeddings.scatter_sub(outer.gradient(loss, embeddings))
        return loss

    step(ids, w), step(ids[:2], w), embeddings.read_value()
    """,
    ids=ints(4, high=5),
    w=floats(3, 3, low=-1, high=1),
    traced=False,
    smooth=False,
)

# A list of tensors is cast to the dtype that is asked for, though a tensor is not.
table.add(
    "", "tf.convert_to_tensor([i, 2], tf.int64), tf.convert_to_tensor([[i]], tf.float32)", i=3
)
table.add(
    "", "tf.function(lambda: tf.scatter_nd(np.int64([[1]]), [2.0], (i,)))()", i=3, any_rank=False
)
table.add("", "tf.function(lambda: tf.add(x, [i]))()", i=3, x=floats(1))
