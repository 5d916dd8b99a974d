"""Objects to save, and what to ask of them afterwards. Real TensorFlow runs this file too."""

import collections

import numpy as np

Pair = collections.namedtuple("Pair", ["first", "second"])
DTYPES = [
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "int8",
    "uint8",
    "int32",
    "int64",
    "uint64",
    "bool",
]


def state(tf, scale=1):
    """A checkpoint with every kind of value and container. With `scale=0` it is blank."""
    base = tf.constant([[1, 0, 3], [4, 5, 6]]) * scale
    net = tf.Module()
    net.typed = {name: tf.Variable(tf.cast(base, name)) for name in DTYPES}
    net.text = tf.Variable([b"", "é".encode() * scale, b"\0" * 200 * scale])
    net.word, net.empty = tf.Variable("word" * scale), tf.Variable(tf.zeros([0, 3]))
    net.listed = [3, tf.Variable(2.0 * scale), (tf.Variable(7 * scale), net.word)]
    net.odd = {"a/b.c é": tf.Variable(5.0 * scale)}
    net.pair = Pair(tf.Variable(8.0 * scale), None)
    return tf.train.Checkpoint(net=net)


def values_of(checkpoint):
    return [np.asarray(v.numpy()).tolist() for v in checkpoint.net.variables]


def functions(tf):
    """Traces for several arguments, control flow, constants, composites and custom gradients."""
    vector = tf.TensorSpec([None])

    class Net(tf.Module):
        def __init__(self):
            self.w = tf.Variable([1.0, 2.0], name="w")
            self.calls = tf.Variable(0, trainable=False)
            self.rows = [tf.Variable([[1.0], [2.0], [3.0]]), "not saved", {"again": self.w}]
            self.offset = tf.constant([0.5, 0.25])

        @tf.function
        def __call__(self, x, training=False):
            self.calls.assign_add(1)
            return x * self.w * (2.0 if training else 1.0) + self.offset

        @tf.function(input_signature=[vector, tf.TensorSpec([], tf.int32)])
        def power(self, x, n):
            for _ in tf.range(n):
                x = x * self.w if tf.reduce_sum(x) > 0 else x + self.w
            return Pair({"y": x}, None)

        @tf.function(input_signature=[tf.TensorSpec([None], tf.int32)])
        def embed(self, ids):
            return tf.gather(self.rows[0], ids)

        @tf.function(input_signature=[vector])
        def custom(self, x):
            @tf.custom_gradient
            def bent(x):
                e = tf.exp(x)

                def gradient(upstream, variables):
                    return 7 * upstream * e * self.offset, [upstream * x]

                return e * self.w, gradient

            return bent(x * 0.5)

        @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.float32)])
        def doubled(self, rows):
            return rows.with_flat_values(rows.flat_values * 2)

        @tf.function
        def bump(self, variable, *, by=1.0):
            variable.assign_add(by)

    net = Net()
    for training in (False, True):
        net.__call__.get_concrete_function(vector, training)
    net.bump(tf.Variable(0.0), by=2.0)
    net.bare = net.__call__.get_concrete_function(tf.TensorSpec([None], name="x"), True)
    return net, {"serving_default": net.custom, "embed": net.embed}


def ask_functions(tf, net):
    x, own = tf.constant([1.0, 3.0]), tf.Variable(1.0)
    calls = [net, lambda x: net(x, training=True), net.bare, lambda x: net.power(x, 3).first["y"]]
    answers = []
    for call in [net.custom, *calls]:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = call(x)
        answers += [y, *tape.gradient(y, [x, net.w])]
    with tf.GradientTape() as tape:
        rows = net.embed([2, 2, 0])
    answers += [rows, tf.convert_to_tensor(tape.gradient(rows, net.rows[0])), net.rows[2]["again"]]
    net.bump(own, by=2.0)
    ragged = net.doubled(tf.RaggedTensor.from_row_lengths([1.0, 2.0, 3.0], [1, 2]))
    answers += [own, net.calls, ragged.flat_values, ragged.row_splits]
    return [y.numpy().tolist() for y in answers]


def tables(tf, vocabulary):
    net = tf.Module()
    lines = tf.lookup.TextFileInitializer(vocabulary, tf.string, -2, tf.int64, -1)
    pairs = tf.lookup.KeyValueTensorInitializer(["b"], tf.constant([9], tf.int64))
    net.tables = [tf.lookup.StaticHashTable(each, -1) for each in (lines, pairs)]
    net.tables.append(tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -2))
    net.tables[2].insert(["c"], tf.constant([5], tf.int64))
    net.file = tf.saved_model.Asset(vocabulary)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def find(words):
        found = tf.stack([table.lookup(words) for table in net.tables])
        return {"found": found, "text": tf.io.read_file(net.file)}

    net.find = find
    return net


def ask_tables(tf, net):
    found = net.find(tf.constant(["a", "b", "c"]))
    return [found["found"].numpy().tolist(), found["text"].numpy().decode()]


KERAS_INPUT = np.linspace(-1, 1, 64, dtype="float32").reshape(2, 4, 4, 2)


def ask_keras(tf, call, variables):
    """Serves, takes a step of training, and serves again."""
    x = tf.constant(KERAS_INPUT)
    with tf.GradientTape() as tape:
        before = call(x)
        loss = tf.reduce_sum(before[:, 0] ** 2)
    for variable, gradient in zip(variables, tape.gradient(loss, list(variables)), strict=True):
        variable.assign_sub(0.1 * gradient)
    return [before.numpy().tolist(), call(x).numpy().tolist()]


def ask_keras_2(tf, model):
    trained = ask_keras(tf, lambda x: model(x, training=True), model.trainable_variables)
    [served] = model.signatures["serving_default"](tf.constant(KERAS_INPUT)).values()
    return [*trained, served.numpy().tolist()]


def ask_keras_3(tf, model):
    return ask_keras(tf, model.serve, model.trainable_variables)


def assert_close(ours, theirs):
    assert len(ours) == len(theirs)
    for number, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        if np.asarray(b).dtype.kind in "fc":
            np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5, err_msg=f"answer {number}")
        else:
            assert a == b, f"answer {number}: {a} is not {b}"
