from tests.cases.table import Table, floats, ints

table = Table()

# TensorFlow holds the mean still inside the variance. That leaves the first derivative exact, but
# the second is not the true one, so it is compared with TensorFlow's and not with differences.
for arguments in ("[0]", "[0, -1], keepdims=True", "1", "[]", "None", "[3]"):
    table.add("", f"tf.nn.moments(x, {arguments})", x=floats(2, 3, 2), smooth=False)
table.add("", "tf.nn.moments(x, [1])[0]", x=floats(2, 3))
table.add("", "tf.nn.moments(x, [0])", x=floats(4, 2, dtype="float16"))
table.add("", "tf.nn.moments(x, [0])", x=ints(4, 2))
table.add(
    "",
    """
    with tf.GradientTape() as tape:
        tape.watch(x)
        variance = tf.nn.moments(x, [0])[1]
    tape.gradient(variance, x)
    """,
    x=floats(4),
    smooth=False,
)

STATISTICS = {"m": floats(3), "v": floats(3, low=0.5)}
NORMALISE = "tf.nn.batch_normalization(x, m, v, {}, 0.001)"
table.add(
    "", NORMALISE.format("o, s"), x=floats(2, 3), o=floats(3, seed=1), s=floats(), **STATISTICS
)
table.add("", NORMALISE.format("None, None"), x=floats(2, 3), **STATISTICS)
table.add("", NORMALISE.format("1.0, 2.0"), x=floats(2, 3, dtype="float16"), **STATISTICS)
table.add("", NORMALISE.format("None, None"), x=floats(2, 2), **STATISTICS)

# The draws of dropout are in tests/ops/test_random.py, where a seed can be set between runs.
for rate in ("0", "1.0", "-0.1", "[0.5]", "tf.constant([0.5])", "tf.constant(0.0, tf.float64)"):
    table.add("", f"tf.nn.dropout(x, {rate})", x=floats(2, 3))
table.add("", "tf.nn.dropout(x, tf.constant(0.0, x.dtype), [None, 1])", x=floats(2, 3))
table.add("", "tf.nn.dropout(x, 0.5)", x=ints(3))

for ids in ([2, 0, 2], [[1], [3]], 1, ints(0), [4], [-1]):
    table.add("", "tf.nn.embedding_lookup(t, ids)", t=floats(4, 2), ids=ids)
table.add("", "tf.nn.embedding_lookup([t], ids, 1.5)", t=floats(4, 2, 2), ids=[[2, 0]])
table.add("", "tf.nn.embedding_lookup(t, [0, 1], 1.0)", t=[[0.0, 0.0], [3.0, 4.0]], smooth=False)
table.add("", "tf.nn.embedding_lookup([a, b], ids)", a=floats(3, 2), b=floats(2, 2), ids=[4, 0, 2])
table.add("", "tf.nn.embedding_lookup(t, ids)", t=["a", "b"], ids=[1, 1])
table.add("", "tf.nn.embedding_lookup([], ids)", ids=[1])
