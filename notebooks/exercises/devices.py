"""Lessons 8, 9 and 13."""

import threading

import numpy as np
import tensorflow as tf

from .judging import expect, expect_close, gradient_of, numbers, trying


def _copied_bytes():
    return sum(each.value for each in tf.runtime.read_metrics("/tfnb/device/copied_bytes"))


def _expect_few_copies(answer, arguments, wanted, limit, hint):
    before = _copied_bytes()
    with trying(hint):
        result = answer(*arguments)
    copied = _copied_bytes() - before
    expect_close(result, wanted, hint)
    expect(copied <= limit, f"The result is right, but {copied:,} bytes were copied. {hint}")


def check_product_in_place(product):
    hint = "An op does not follow its inputs. Ask for `weights.device` with a scope."
    for device in tf.runtime.ensure_cpus(3)[1:3]:
        with tf.device(device):
            weights = tf.Variable(tf.ones([100, 100]))
        _expect_few_copies(product, (tf.ones([1, 100]), weights), [[100] * 100], 1000, hint)


def check_largest(largest):
    hint = "Reduce each shard on its own device, and bring only those results together."
    shards = []
    for device, top in zip(tf.runtime.ensure_cpus(3), [3.0, 7.0, 5.0], strict=False):
        with tf.device(device):
            shards.append(tf.constant(np.linspace(0, top, 1000), tf.float32))
    _expect_few_copies(largest, (shards,), 7, 100, hint)


def check_mean_loss(mean_loss):
    from tfnb.runtime import FLOATING, T, op  # here, so that TensorFlow can run the other checks

    hint = "`float` waits for the device. Add the losses up as tensors, and convert at the end."
    all_queued, losses, waits = threading.Event(), [1.0, 2.0, 6.0], []

    @op(T=FLOATING)
    def HeldBack(x: T) -> T:
        if not all_queued.wait(timeout=2):  # so the host must be waiting for this op
            waits.append(x)
            all_queued.set()
        return x.clone()

    @HeldBack.shape
    def _(x):
        return x

    def step():
        loss = HeldBack(tf.constant(losses.pop()))
        if not losses:
            all_queued.set()
        return loss

    with trying(hint), tf.experimental.async_scope():
        result = mean_loss(step, 3)
    expect_close(result, 3, hint)
    expect(not waits, f"It waited for the first step before it queued the last. {hint}")
    expect(isinstance(result, float), "Return a Python float.")


def _on_replicas(function, shares):
    strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(len(shares))[: len(shares)])
    values = strategy.experimental_distribute_values_from_function(
        lambda context: tf.constant(shares[context.replica_id_in_sync_group], tf.float32)
    )
    return strategy.experimental_local_results(strategy.run(function, args=(values,)))


def check_global_mean(global_mean):
    hint = "A mean of means favours the small share. Add up the sums, and also the counts."
    with trying(hint):
        expect_close(_on_replicas(global_mean, [[1, 2, 3], [10]]), [4, 4], hint)


def check_standardise(standardise):
    hint = "All-reduce the mean first, and then the mean squared distance from that mean."
    batch = np.array([[1.0, 2.0], [5.0, 12.0]])
    with trying(hint):
        expect_close(_on_replicas(standardise, batch), (batch - batch.mean()) / batch.std(), hint)


def check_loss_part(loss_part):
    hint = "Every replica adds the whole penalty. Divide it by `num_replicas_in_sync`."
    for count in (2, 4):
        shares = np.reshape([1, 2, 3, 4], [count, -1])
        with trying(hint):
            parts = _on_replicas(lambda targets: loss_part(tf.constant(2.0), targets), shares)
            expect_close(np.sum(parts), 5.5, f"That is the sum over {count} replicas. {hint}")


def check_clip_gradient(clip_gradient):
    hint = "The value should be `x` as it came. It is `upstream` that needs clipping."
    x = tf.constant([-3.0, 0.5, 2.0])
    with trying(hint):
        expect_close(clip_gradient(x), x, hint)
        gradient = gradient_of(lambda x: clip_gradient(x) * [5.0, 0.25, -4.0], x)
    expect_close(gradient, [1, 0.25, -1], hint)


def check_running_sum(running_sum):
    hint = "An input reaches its own output and all later ones, so sum `upstream` from the end."
    with trying(hint):
        gradient = gradient_of(lambda x: running_sum(x) * [1.0, 10.0, 100.0], numbers(3))
    expect_close(gradient, [111, 110, 100], hint)


def check_meter(cls):
    hint = "Transposed or not, `a` has m * k elements, and the output has n columns."
    x, w = numbers(2, 3), numbers(3, 5)
    with trying(hint):
        with cls() as forward:
            x @ w
        with cls() as both:
            with tf.GradientTape() as tape:
                tape.watch([x, w])
                y = x @ w
            tape.gradient(y, [x, w])
    expect_close(forward.multiplications, 30, f"That is for [2, 3] by [3, 5]. {hint}")
    expect_close(both.multiplications, 90, f"That is with the two products of the gradient. {hint}")
