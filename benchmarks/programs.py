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


def cnn_step() -> partial[tf.Tensor]:
    def model(x: tf.Tensor, *variables: tf.Variable) -> tf.Tensor:
        k1, b1, k2, b2, w, b = variables
        for kernel, bias in [(k1, b1), (k2, b2)]:
            x = tf.nn.relu(tf.nn.conv2d(x, kernel, strides=1, padding="SAME") + bias)
            x = tf.nn.max_pool2d(x, ksize=2, strides=2, padding="VALID")
        return tf.reshape(x, [-1, 7 * 7 * 32]) @ w + b

    return _training_step(model, inputs.cnn_weights(), *inputs.batch(32, 28, 28, 1))
