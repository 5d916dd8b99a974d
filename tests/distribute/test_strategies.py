import _thread
import threading

import numpy as np
import pytest

import tfnb as tf
from tests.distribute.training import train

replica = tf.distribute.get_replica_context


def number():
    """1.0 on the first replica, 2.0 on the second."""
    return tf.cast(replica().replica_id_in_sync_group + 1, tf.float32)


def parts(value):
    return [np.asarray(each).tolist() for each in value.values]


def by_replica(strategy, *values):
    return strategy.experimental_distribute_values_from_function(
        lambda context: values[context.replica_id_in_sync_group]
    )


@pytest.mark.parametrize("by_merge_call", [False, True])
@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_training_gives_the_weights_of_one_device(count, traced, by_merge_call):
    expected = train(tf.distribute.get_strategy(), traced, by_merge_call=by_merge_call)
    cpus = tf.runtime.ensure_cpus(count)
    for each in tf.distribute.MirroredStrategy(cpus), tf.distribute.OneDeviceStrategy(cpus[-1]):
        found = train(each, traced, by_merge_call=by_merge_call)
        np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_contexts(strategy):
    def where(*_):
        return tf.distribute.has_strategy(), tf.distribute.in_cross_replica_context()

    assert where() == (False, False)
    assert replica().merge_call(where) == (False, True)
    with strategy.scope(), strategy.scope():
        assert where() == (True, True) and tf.distribute.get_strategy() is strategy
        with pytest.raises(RuntimeError, match="cannot be mixed"):
            tf.distribute.OneDeviceStrategy("CPU:0").run(where)
    assert strategy.run(where) == (True, False)
    assert strategy.run(lambda: replica().merge_call(where)) == (True, True)
    with pytest.raises(RuntimeError, match="across replicas"):
        strategy.run(lambda: strategy.reduce("SUM", number(), None))
    tf.distribute.experimental_set_strategy(strategy)
    assert where() == (True, True)
    tf.distribute.experimental_set_strategy(None)
    assert where() == (False, False)


def test_reduce_and_gather(strategy, mode):
    rows = by_replica(strategy, tf.constant([[1.0, 2.0]]), tf.constant([[3.0, 4.0], [5.0, 9.0]]))

    def combine(rows):
        sums = strategy.run(lambda x: {"sum": tf.reduce_sum(x)}, (rows,))
        return [
            strategy.reduce("mean", sums, None)["sum"],
            strategy.reduce("MEAN", rows, 0),
            strategy.reduce("MEAN", rows, [0, -1]),
            strategy.reduce(tf.distribute.ReduceOp.SUM, rows, 0),
            strategy.gather(strategy.run(tf.transpose, (rows,)), 1),
        ]

    found = [x.numpy().tolist() for x in mode(combine)(rows)]
    assert found == [12, [3, 5], 4, [9, 15], [[1, 3, 5], [2, 4, 9]]]
    with pytest.raises(ValueError, match="not distributed"):
        strategy.reduce("SUM", tf.constant(1.0), None)
    with pytest.raises(ValueError, match="not one tensor"):
        tf.square(rows)


def test_gradients_of_collectives(strategy, mode):
    def step(x):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            mean = replica().all_reduce("MEAN", tf.reduce_sum(x)) * number()
            joined = replica().all_gather(x, 0) * [1.0, 10.0, 100.0] * number()
        return tape.gradient(mean, x), tape.gradient(joined, x)

    x = by_replica(strategy, tf.ones(1), tf.ones(2))
    of_mean, of_joined = mode(lambda: strategy.run(step, (x,)))()
    assert parts(of_mean) == [[1.5], [1.5, 1.5]]
    assert parts(of_joined) == [[3], [30, 300]]


def test_a_function_is_traced_for_each_replica(strategy, mode):
    with strategy.scope():
        v = tf.Variable(0.0)
    add = tf.function(lambda: v.assign_add(number()))
    for _ in range(2):
        mode(lambda: strategy.run(lambda: add()))()
    assert parts(v) == [2, 4]
    assert add.experimental_get_tracing_count() == 2


def test_replicas_meet_in_a_function_that_run_is_given(strategy):
    class Model:
        traces = 0

        @tf.function
        def step(self, x):
            self.traces += 1
            if x > 1:
                x *= 10
            return replica().all_reduce("SUM", x)

    model = Model()
    for _ in range(3):
        assert parts(strategy.run(model.step, (strategy.run(number),))) == [21, 21]
    assert model.traces == 2
    with pytest.raises(RuntimeError, match="a loop that began within"):
        strategy.run(lambda: model.step(number()))


def test_run_in_a_traced_loop(strategy):
    @tf.function
    def loop(steps):
        total = 0.0
        for _ in tf.range(steps):
            both = strategy.run(lambda: replica().all_reduce("SUM", number()))
            total += strategy.reduce("SUM", both, None)
        return total

    assert float(loop(tf.constant(4))) == 24


def nothing():
    return None


def summing(value, op="SUM"):
    return lambda: replica().all_reduce(op, value)


@pytest.mark.parametrize(
    ("first", "second", "error", "cause"),
    [
        (summing(1), nothing, RuntimeError, "replica 0 waits at an all_reduce.*1 has returned"),
        (nothing, summing(1), RuntimeError, "replica 1 waits at an all_reduce.*0 has returned"),
        (summing(1), lambda: [summing(1)(), summing(1)()], RuntimeError, "replica 1 waits"),
        (summing(1), summing(1, "MEAN"), tf.errors.InvalidArgumentError, "by SUM.*by MEAN"),
        (summing(1), summing([1, 2]), tf.errors.InvalidArgumentError, "1 value,.*2 values"),
        (summing(1), summing(1.0), tf.errors.InvalidArgumentError, "int32.*float32"),
        (summing(1), summing(None), tf.errors.InvalidArgumentError, "replica 1 has None"),
        (summing(np.ones(2)), summing(np.ones(1)), tf.errors.InvalidArgumentError, r"2,\).*1,\)"),
        (summing(1), lambda: 1 / 0, ZeroDivisionError, "in replica 1"),
        (lambda: summing(1)() + {}["key"], summing(1), KeyError, "key"),
        (lambda: [1], lambda: [1, 2], ValueError, "one structure"),
    ],
)
def test_failures_name_the_cause_and_leave_nothing_behind(
    strategy, mode, first, second, error, cause
):
    steps = by_replica(strategy, first, second)
    with pytest.raises(error, match=cause):
        mode(lambda: strategy.run(lambda step: step(), (steps,)))()
    assert tf.executing_eagerly() and not tf.distribute.has_strategy()
    assert parts(strategy.run(summing(1))) == [2, 2]


def test_a_waiting_replica_unwinds_when_the_merge_fails(strategy):
    unwound = []

    def step():
        try:
            replica().merge_call(lambda _: 1 / 0)
        finally:
            unwound.append(float(number()))

    with pytest.raises(ZeroDivisionError):
        strategy.run(step)
    assert unwound == [1, 2]


def test_the_stop_button_ends_a_run(strategy):
    stopped = threading.Event()

    def step():
        if number() == 2:
            _thread.interrupt_main()
            stopped.wait(30)
        try:
            summing(1)()
        finally:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        strategy.run(step)
    assert parts(strategy.run(summing(1))) == [2, 2]


@pytest.mark.parametrize(
    ("devices", "cause"),
    [
        ("CPU:0", "must be a list"),
        (["CPU:0", "/cpu:0"], "more than once"),
        ([3], "such as 'GPU:0'"),
        (["/job:ps/task:1/CPU:0"], "another process"),
    ],
)
def test_bad_devices(devices, cause):
    with pytest.raises(ValueError, match=cause):
        tf.distribute.MirroredStrategy(devices)


def test_losses(strategy):
    average = tf.nn.compute_average_loss
    assert parts(strategy.run(lambda: average([1.0, 2.0]))) == [0.75, 0.75]
    assert float(average([[1.0, 2.0], [3.0, 4.0]], [1.0, 2.0], 4)) == 4.25
    assert float(average([1.0], global_batch_size=0)) == 0
    for size, error in (-1, tf.errors.InvalidArgumentError), (2.0, TypeError), ([2], ValueError):
        with pytest.raises(error, match="global_batch_size"):
            average([1.0], global_batch_size=size)
    with strategy.scope(), pytest.raises(RuntimeError, match="one replica's loss"):
        tf.nn.scale_regularization_loss([1.0])
