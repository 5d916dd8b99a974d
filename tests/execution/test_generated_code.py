"""The Python that graphs run as: its errors, its names, its limits and stopping it."""

import _thread
import threading

import numpy as np
import pytest
import torch

import tfnb as tf
from tfnb._src.core import deadlines


def test_a_failing_kernel_names_its_node_and_line():
    @tf.function(input_signature=[tf.TensorSpec([None])] * 2)
    def f(x, y):
        for _ in tf.range(2):
            x = tf.add(x, y, name="joined")
        return x

    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        f([1.0, 2.0], [1.0, 2.0, 3.0])
    assert "'joined'" in caught.value.message
    assert 'x = tf.add(x, y, name="joined")' in caught.value.message


@pytest.mark.parametrize("name", ["lambda", "int32", "list", "9", "x.y-z", "AddV2", "None"])
def test_a_name_never_clashes_with_the_code(name):
    def f(x):
        return tf.add(tf.add(x, tf.shape(x)[0] + 1, name=name), x, name=name)

    f.__name__ = name
    concrete = tf.function(f).get_concrete_function(tf.TensorSpec([None], tf.int32))
    assert concrete(tf.constant([1])).numpy().tolist() == [4]


def test_control_flow_becomes_python_control_flow():
    def collatz(n):
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
        return n

    concrete = tf.function(collatz).get_concrete_function(tf.constant(6))
    source = concrete._function.executable(torch.device("cpu")).source
    assert "while True:" in source
    assert "else:" in source


def test_python_counters_wrap_as_tensors_do():
    def f(n):
        for _ in tf.range(40):
            n = n * 3 + 1
        return n

    assert int(tf.function(f)(tf.constant(1))) == int(f(tf.constant(1)))


def test_loops_nest_deeper_than_python_allows():
    def nested(depth, x):
        if not depth:
            return x + 1
        body = lambda i, x: (i + 1, nested(depth - 1, x))  # noqa: E731
        return tf.while_loop(lambda i, _: i < 1, body, (0, x))[1]

    assert int(tf.function(nested, autograph=False)(25, tf.constant(0))) == 1


@tf.function
def spin(x):
    while x > 0:
        x = x * 1.0 + 0.0
    return x


def test_the_stop_button_ends_an_endless_loop():
    spin(tf.constant(0.0))
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        spin(tf.constant(1.0))
    assert float(spin(tf.constant(-1.0))) == -1


def test_a_deadline_ends_an_endless_loop():
    with pytest.raises(tf.errors.DeadlineExceededError), deadlines.Deadline(20):
        spin(tf.constant(1.0))


def arithmetic(x, y):
    a = tf.tanh(x * 0.9 - y) / (abs(y) - 0.5)
    kept = tf.reshape(b := tf.exp(x) * 2, [-1])
    for _ in tf.range(3):
        a = -a * a + x if tf.reduce_sum(y) > 0 else a
    return a, kept, b + 1, (tf.exp(y) + x) * x


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shapes", [((), ()), ((3, 2), (2,)), ((2,), (3, 1)), ((200, 200), (1,))])
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"])
def test_arrays_and_reused_buffers_change_no_bit(shapes, dtype):
    random = np.random.RandomState(0)
    odd = [0.5, np.inf, np.nan, -0.0, 6e4]
    x, y = (
        tf.constant(np.where(random.rand(*s) < 0.3, random.choice(odd, s), random.randn(*s)), dtype)
        for s in shapes
    )
    before = x.numpy(), y.numpy()
    for traced, eager in zip(tf.function(arithmetic)(x, y), arithmetic(x, y), strict=True):
        np.testing.assert_array_equal(traced, eager, strict=True)
    np.testing.assert_equal((x.numpy(), y.numpy()), before)


def test_a_loop_on_small_tensors_calls_no_kernel():
    def halve(x):
        while x > 1:
            x = x / 2 if x * x > 9 else x - 1
        return x

    concrete = tf.function(halve).get_concrete_function(tf.TensorSpec([]))
    assert "RealDiv(" not in concrete._function.executable(torch.device("cpu")).source
    assert float(concrete(tf.constant(20.0))) == 0.5
