"""The parallel device, and the collectives among its components."""

import threading

import numpy as np
import pytest

import tfnb as tf
from tfnb import runtime

INVALID = tf.errors.InvalidArgumentError


@pytest.fixture
def device():
    return runtime.ParallelDevice(runtime.ensure_cpus(2))


def values(device, tensor):
    return [part.numpy().tolist() for part in device.unpack(tensor)]


def test_each_component_runs_on_its_own_device_and_thread(device):
    threads = set()
    x = device.pack([[[1.0, 2.0]], [[3.0, 4.0]]])
    y = tf.matmul(x, x, transpose_b=True) + 1
    tf.function(tf.numpy_function)(lambda _: threads.add(threading.get_ident()), [y], [])
    assert values(device, y) == [[[6]], [[26]]]
    assert tuple(part.device for part in device.unpack(y)) == device.components
    assert len(threads - {threading.get_ident()}) == 2
    assert str(y).startswith('tf.Tensor({"CPU:0": [[6.]], "CPU:1": [[26.]]}, shape=(1, 1)')
    with pytest.raises(tf.errors.UnimplementedError, match="unpack"):
        y.numpy()


def test_components_may_differ_in_shape_but_not_in_dtype(device):
    x = device.pack([[1.0], [2.0, 3.0]])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.reduce_mean(tf.reshape(x, [tf.shape(x)[0], 1]) * 2)
    assert x.shape.as_list() == [None]
    assert values(device, tape.gradient(y, x)) == [[2], [1, 1]]
    with pytest.raises(INVALID, match=r"float32 and that on .*CPU:1 has int32"):
        device.pack([1.0, 2])
    with pytest.raises(ValueError, match="2 components, but 1"):
        device.pack([1.0])
    with pytest.raises(INVALID, match="no device '/CPU:7'"):
        runtime.ParallelDevice(["/CPU:0", "/CPU:7"])


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_training_gives_the_weights_of_one_device_on_the_joined_batch(device, wrap):
    data = np.random.RandomState(0).randn(8, 3).astype("float32")

    def step(weights, x, average):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.tanh(x @ weights) - 0.5))
        weights.assign_sub(0.5 * average(tape.gradient(loss, weights)))

    alone = tf.Variable(tf.ones([3, 1]))
    with device:
        replicated = tf.Variable(tf.ones([3, 1]))
    parallel_step = wrap(
        lambda x: step(replicated, x, lambda g: device.all_reduce(g, "Add", "Div"))
    )
    for _ in range(3):
        step(alone, tf.constant(data), lambda g: g)
        parallel_step(device.pack([data[:4], data[4:]]))
    np.testing.assert_allclose(values(device, replicated), [alone.numpy()] * 2, 1e-5)


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_a_gradient_goes_back_through_a_collective(device, wrap):
    x, scale = device.pack([1.0, 2.0]), device.pack([1.0, 10.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = wrap(lambda x: device.all_reduce(x * x))(x) * scale
    assert values(device, tape.gradient(y, x)) == [22, 44]


def test_other_collectives(device):
    x = device.pack([[1], [5, 3]])
    assert values(device, device.all_gather(x)) == [[1, 5, 3]] * 2
    assert values(device, device.all_reduce(x[0], "Max")) == [5, 5]


def test_parallel_devices_nest():
    cpus = runtime.ensure_cpus(4)
    left, right = runtime.ParallelDevice(cpus[:2]), runtime.ParallelDevice(cpus[2:])
    outer = runtime.ParallelDevice([left.name, right.name])
    x = outer.pack([left.pack([1.0, 2.0]), right.pack([3.0, 4.0])])
    with outer:
        v = tf.Variable(1.0)
    v.assign_add(x * 10 + outer.all_reduce(x))
    halves = outer.unpack(v)
    assert values(left, halves[0]) + values(right, halves[1]) == [21, 31, 41, 51]


def test_a_failure_cancels_the_components_that_wait_or_loop(device):
    @tf.function
    def reduces(x):
        tf.debugging.assert_positive(x, message="mine")
        return device.all_reduce(x)

    @tf.function
    def loops(x):
        tf.debugging.assert_positive(x, message="mine")
        while x > 0:
            x = x + 0.0

    for function in (reduces, loops):
        with pytest.raises(INVALID, match=r"(?s)mine.*CPU:1, a component"):
            function(device.pack([1.0, -1.0]))
    assert values(device, reduces(device.pack([1.0, 2.0]))) == [3, 3]


def test_replicas_that_disagree_get_an_error_and_no_deadlock(device):
    sometimes = tf.function(lambda x: device.all_reduce(x) if x > 0 else x)
    with pytest.raises(INVALID, match="1 of 2 wait at a reduction"):
        sometimes(device.pack([1.0, -1.0]))
    with pytest.raises(INVALID, match=r"disagree.*float32\[[12]\].*float32\[[12]\]"):
        device.all_reduce(device.pack([[1.0], [1.0, 2.0]]))
    assert values(device, sometimes(device.pack([1.0, 2.0]))) == [3, 3]


def test_a_collective_alone_times_out():
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.raw_ops.CollectiveGather(
            input=[1.0], group_size=2, group_key=7, instance_key=1, timeout_seconds=0.01
        )
