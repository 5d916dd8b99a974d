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

    def composed(x):
        grid = tf.reshape(tf.sin(tf.range(32.0) * x[0]), [1, 4, 4, 2])
        blocks = tf.nn.local_response_normalization(tf.nn.space_to_depth(grid, 2), 1, 2.0)
        sparse = tf.SparseTensor([[0, 1], [0, 2], [1, 0]], grid[0, 0, 1:, 0], [2, 3])
        same = [1, 1, 1, 1], "SAME"
        parts = [
            tf.nn.depth_to_space(blocks, 2),
            tf.image.crop_and_resize(grid, [[0.1, 0.2, 0.9, 1.3]], [0], [2, 3], "bilinear", 0.5),
            tf.nn.dilation2d(grid, grid[0, :2, :2], *same, "NHWC", [1, 2, 1, 1]),
            tf.extract_volume_patches(grid[None], [1, 1, 2, 2, 1], [1, 1, 2, 1, 1], "VALID"),
            tf.linalg.tensor_diag_part(tf.linalg.tensor_diag(x)),
            tf.linalg.cross(grid[0, 0, :3, 0], grid[0, 1, :3, 1]),
            tf.sparse.add(tf.sparse.softmax(sparse), tf.ones([2, 3])),
            tf.sparse.reduce_sum(tf.sparse.reshape(sparse, [3, 2]), 0),
            tf.sparse.segment_mean(grid[0], [0, 3, 1], [0, 0, 1]),
            tf.sparse.segment_sqrt_n(grid[0], [0, 3, 1], [0, 0, 1], 3),
        ]
        return tf.concat([tf.reshape(part, [-1]) for part in parts], 0)

    plain = {f.__name__: f for f in (branches, loop, scan, nested_loops, layer)}
    gradients = {f"{name}_gradient": differentiated(tf, f) for name, f in plain.items()}
    return plain | gradients | {"composed": composed}


def trace(tf, program):
    return tf.function(lambda x: program(x)).get_concrete_function(tf.TensorSpec([None]))
