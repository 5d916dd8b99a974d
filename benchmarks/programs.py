"""The workloads as ordinary TensorFlow code, run unchanged on tfnb and on TensorFlow.

Each function sets its workload up and returns `partial(step, *arguments)`. The worker times that
call, with `step` wrapped in tf.function where the row asks for it. A step returns one tensor.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from benchmarks import inputs


def add() -> partial[tf.Tensor]:
    def step(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        return x + y

    return partial(step, tf.constant(inputs.normal(4, 4)), tf.constant(inputs.normal(4, 4, seed=1)))


def slice_and_sum() -> partial[tf.Tensor]:
    def step(x: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.reshape(x[2:10, ::2] * 0.5, [4, -1]), axis=1)

    return partial(step, tf.constant(inputs.normal(16, 16)))


def _small_ops(x: tf.Tensor, count: int) -> tf.Tensor:
    # Every round adds to what came before, so neither the result nor its gradient fades away.
    for _ in range(count // 4):
        x = x + tf.tanh(x * 0.9) * 0.01
    return x


def chain() -> partial[tf.Tensor]:
    def step(x: tf.Tensor) -> tf.Tensor:
        return _small_ops(x, 500)

    return partial(step, tf.constant(inputs.normal(4, 4)))


def chain_gradient() -> partial[tf.Tensor]:
    def step(x: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = _small_ops(x, 100)
        return tape.gradient(y, x)

    return partial(step, tf.constant(inputs.normal(4, 4)))


def loop_with_branch() -> partial[tf.Tensor]:
    def step(x: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
        for i in tf.range(steps):
            if i % 3 == 0:
                x *= 0.999
            else:
                x += 0.01
        return x

    return partial(step, tf.constant(inputs.normal(4, 4)), tf.constant(1000))


def matmul() -> partial[tf.Tensor]:
    def step(x: tf.Tensor) -> tf.Tensor:
        return (x @ x)[0]

    return partial(step, tf.constant(inputs.normal(1024, 1024) / 32))


def gelu() -> partial[tf.Tensor]:
    def step(x: tf.Tensor) -> tf.Tensor:
        return 0.5 * x * (1 + tf.tanh(0.7978846 * (x + 0.044715 * x * x * x)))

    return partial(step, tf.constant(inputs.normal(1000, 1000)))


def _training_step(
    model: Callable[..., tf.Tensor], weights: list[inputs.Floats], *batch: object
) -> partial[tf.Tensor]:
    variables = [tf.Variable(weight) for weight in weights]

    def step(x: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model(x, *variables)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
            loss = tf.reduce_mean(losses)
        gradients = tape.gradient(loss, variables)
        for i, variable in enumerate(variables):
            variable.assign_sub(inputs.LEARNING_RATE * gradients[i])
        return loss

    return partial(step, *map(tf.constant, batch))


def mlp_step() -> partial[tf.Tensor]:
    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        w1, b1, w2, b2 = variables
        return tf.nn.relu(x @ w1 + b1) @ w2 + b2

    return _training_step(model, inputs.mlp_weights(), *inputs.batch(64, 784))


def wide_step() -> partial[tf.Tensor]:
    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        for w, b in zip(variables[::2], variables[1::2], strict=True):
            x = tf.nn.relu(x @ w + b)
        return x

    return _training_step(model, inputs.wide_weights(), *inputs.batch(8192, 16))


def cnn_step() -> partial[tf.Tensor]:
    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        k1, b1, k2, b2, w, b = variables
        for kernel, bias in [(k1, b1), (k2, b2)]:
            x = tf.nn.relu(tf.nn.conv2d(x, kernel, strides=1, padding="SAME") + bias)
            x = tf.nn.max_pool2d(x, ksize=2, strides=2, padding="VALID")
        return tf.reshape(x, [-1, 7 * 7 * 32]) @ w + b

    return _training_step(model, inputs.cnn_weights(), *inputs.batch(32, 28, 28, 1))


def transformer_step() -> partial[tf.Tensor]:
    def normalized(x: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5)

    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        wa, ba, wo, bo, w1, b1, w2, b2, w, b = variables
        heads = tf.reshape(normalized(x) @ wa + ba, [-1, 64, 3, 4, 16])
        q, k, v = tf.unstack(tf.transpose(heads, [2, 0, 3, 1, 4]))
        mixed = tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * 0.25) @ v
        x += tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 64, 64]) @ wo + bo
        x += tf.nn.relu(normalized(x) @ w1 + b1) @ w2 + b2
        return tf.reduce_mean(x, 1) @ w + b

    return _training_step(model, inputs.transformer_weights(), *inputs.batch(16, 64, 64))


def rnn_step() -> partial[tf.Tensor]:
    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        wx, bx, wh, bh, w, b = variables
        h = tf.zeros([32, 64])
        for t in tf.range(50):
            h = tf.tanh(x[:, t] @ wx + bx + h @ wh + bh)
        return h @ w + b

    return _training_step(model, inputs.rnn_weights(), *inputs.batch(32, 50, 16))


def mirrored_step() -> partial[tf.Tensor]:
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    with strategy.scope():
        w1, b1, w2, b2 = variables = [tf.Variable(weight) for weight in inputs.mlp_weights()]

    def replica_step(x: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = tf.nn.relu(x @ w1 + b1) @ w2 + b2
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
            loss = tf.reduce_sum(losses) / 64
        replica = tf.distribute.get_replica_context()
        gradients = replica.all_reduce("SUM", tape.gradient(loss, variables))
        for i, variable in enumerate(variables):
            variable.assign_sub(inputs.LEARNING_RATE * gradients[i])
        return loss

    def step(x: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(replica_step, (x, labels)), axis=None)

    batch = inputs.batch(64, 784)
    halves = strategy.experimental_distribute_values_from_function(
        lambda context: [tf.constant(x[context.replica_id_in_sync_group :: 2]) for x in batch]
    )
    return partial(step, *halves)


def pipeline() -> partial[tf.Tensor]:
    def step(dataset: tf.data.Dataset) -> tf.Tensor:
        return list(dataset)[-1]

    rows = tf.data.Dataset.from_tensor_slices(inputs.normal(1024, 8))
    return partial(step, rows.map(lambda row: row * 2.0 + 1.0).batch(32))
