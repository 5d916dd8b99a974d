"""Programs whose graphs, as TensorFlow wrote them, are in fixtures/. Each takes a vector."""

import numpy as np

from tests.cases.exchanging import differentiated

INPUTS = [np.float32([0.5, 1.25, -0.75]), np.float32([-0.5, 0.25])]


def programs(tf):
    @tf.function
    def wave(x):
        return tf.sin(x) * x

    def branches(x):
        index = tf.size(x) - 2
        y = tf.switch_case(index, [lambda: wave(x), lambda: tf.exp(x) * x, lambda: -x])
        return tf.cond(x[0] > 0, lambda: tf.tanh(y) * x, lambda: wave(y))

    def loop(x):
        y = x
        for _ in tf.range(3):
            y = wave(y) + x if y[0] > 0 else tf.cos(y) * x
        return y

    def scan(x):
        return tf.scan(lambda total, item: tf.tanh(total) * item + total, x)

    def nested_loops(x):
        y = x
        for i in tf.range(3):
            for _ in tf.range(i):
                y = tf.sin(y) * x
        return y

    def layer(x):
        rows = tf.concat([x[:, None], tf.ones_like(x)[:, None]], 1)
        hidden = tf.nn.softplus(tf.nn.bias_add(rows @ [[1.0, 2.0], [-1.0, 0.5]], rows[0]))
        return tf.reduce_mean(hidden, axis=1)

    plain = {f.__name__: f for f in (branches, loop, scan, nested_loops, layer)}
    return plain | {f"{name}_gradient": differentiated(tf, f) for name, f in plain.items()}


def trace(tf, program):
    return tf.function(lambda x: program(x)).get_concrete_function(tf.TensorSpec([None]))
