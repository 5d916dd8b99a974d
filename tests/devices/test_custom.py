"""Ops as objects, and the two ways for users to bring a device."""

import gc
import threading

import numpy as np
import pytest

import tfnb as tf
from tfnb import runtime
from tfnb._src.base import protos
from tfnb._src.core import devices

INVALID = tf.errors.InvalidArgumentError


def test_an_op_is_built_run_and_used_again():
    op = runtime.Op("ConcatV2")
    op.add_input_list([tf.ones(1), [2]])
    op.add_input(0)
    assert op.attrs == {"N": 2, "T": tf.float32, "Tidx": tf.int32}
    assert [op.execute()[0].numpy().tolist() for _ in range(2)] == [[1, 2]] * 2
    op.reset("Neg", device=(second := runtime.ensure_cpus(2)[1]))
    op.add_input(3)
    (result,) = op.execute()
    assert (int(result), result.device, op.attrs) == (-3, second, {"T": tf.int32})


def test_attributes_are_copied_and_serialised():
    first, second = runtime.Op("MatMul"), runtime.Op("MatMul")
    first.set_attr("transpose_a", True)
    first.set_attr("transpose_b", True)
    first.set_attr("T", "float64")
    second.set_attr("transpose_b", False)
    second.add_attrs(first)
    message = protos.NameAttrList.FromString(second.serialize_attrs())
    assert message.name == "MatMul"
    assert (message.attr["transpose_a"].b, message.attr["transpose_b"].b) == (True, False)
    assert message.attr["T"].type == tf.float64.as_datatype_enum


def test_an_op_knows_where_it_can_run():
    op = runtime.Op("AddV2")
    assert [op.can_run_on(kind) for kind in ("CPU", "GPU", "TPU")] == [True, True, False]
    op.set_attr("T", tf.string)
    assert not op.can_run_on("GPU")
    assert op.number_attr("x") is None


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda op: op.set_attr("colour", 1), "no attribute named 'colour'"),
        (lambda op: op.add_input(tf.constant(1)), "'T' of AddV2 is tf.float32"),
        (lambda op: op.add_input_list([1.0]), "needs `add_input`"),
        (lambda op: op.execute(), "still needs its input 'y'"),
        (lambda op: op.number_attr("z"), "no input named 'z'"),
        (lambda op: op.reset("Nothing"), "no op named 'Nothing'"),
    ],
)
def test_misuse_of_an_op(misuse, words):
    op = runtime.Op("AddV2")
    op.add_input(1.0)
    with pytest.raises(tf.errors.OpError, match=words):
        misuse(op)


def test_a_custom_device_has_variables_gradients_and_functions():
    with runtime.LoggingDevice() as device:
        v = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as tape:
        y = tf.function(lambda: tf.reduce_sum(v * v))()
    v.assign_sub(tape.gradient(y, v))
    assert (v.device, y.device) == (device.name, device.name)
    assert v.numpy().tolist() == [-1, -2]
    assert device.log[:3] == ["VarHandleOp", "AssignVariableOp", "StatefulPartitionedCall"]
    assert repr(y) == f'<tf.Tensor: shape=(), dtype=float32, value=5.0, device="{device.name}">'
    with tf.device("/CPU:0"):
        assert tf.identity(y).device.endswith("CPU:0")


def test_a_scope_inside_a_function_reaches_a_custom_device():
    device = runtime.LoggingDevice()

    @tf.function
    def f(x):
        x = tf.cos(x)
        with device:
            return tf.sin(x)

    np.testing.assert_allclose(f(tf.constant(0.0)), np.sin(1), 1e-6)
    assert "Sin" in device.log
    assert "Cos" not in device.log


def test_inputs_on_two_custom_devices_need_a_scope():
    first, second = runtime.LoggingDevice(), runtime.LoggingDevice()
    x, y = first.copy_in(tf.ones(1)), second.copy_in(tf.ones(1))
    with pytest.raises(INVALID, match="Choose one"):
        x + y
    with first:
        assert (x + y).numpy() == [2]


def test_a_device_that_breaks_its_side_is_told_how():
    class Careless(runtime.LoggingDevice):
        def execute(self, op):
            return [tf.constant(1)]

    with pytest.raises(tf.errors.InternalError, match=r"Careless\.execute .*float32"), Careless():
        tf.sin(1.0)
    with pytest.raises(tf.errors.UnimplementedError, match="copy_in"), runtime.CustomDevice():
        tf.sin(1.0)


def test_a_custom_device_lasts_as_long_as_its_tensors():
    with runtime.LoggingDevice():
        x = tf.ones(1)
    gc.collect()
    assert (x + 1).device == x.device
    del x
    gc.collect()
    assert not devices.registry.custom


def test_a_pluggable_device_runs_its_own_kernels_eagerly_and_traced():
    name = runtime.register_device_type("TOY", 2)[1]
    seen = []

    @runtime.register_kernel("MatMul", "TOY")
    def matmul(context, a, b, *, transpose_a, **_):
        seen.append((context.device, transpose_a))
        return -(a @ b)

    @runtime.register_kernel("AssignAddVariableOp", "TOY")
    def add_twice(context, handle, value, **_):
        context.assign_variable(handle, context.read_variable(handle) + 2 * value)

    def program(v):
        v.assign_add([[1.0]])
        return v @ v

    with tf.device(name):
        v = tf.Variable([[1.0]])
        assert [float(f(v)[0, 0]) for f in (program, tf.function(program))] == [-9, -25]
        assert (v.device, (v @ v).device) == (name, name)
        assert tf.sin(v).device.endswith("CPU:0")
    assert set(seen) == {(name, False)}
    assert "TOY" not in tf.ones(1).device
    assert [runtime.Op(op).can_run_on("TOY") for op in ("MatMul", "Sin")] == [True, False]
    with pytest.raises(tf.errors.AlreadyExistsError):
        runtime.register_device_type("TOY")
    with pytest.raises(tf.errors.NotFoundError, match="'CPU' is no pluggable"):
        runtime.register_kernel("Sin", "CPU")


def test_threads_enter_and_leave_one_device_in_any_order():
    device, inside, leave = tf.runtime.LoggingDevice(), threading.Event(), threading.Event()

    def stay():
        with device:
            inside.set()
            leave.wait()
            tf.cos(0.0)

    with device:
        (other := threading.Thread(target=stay)).start()
        inside.wait()
    tf.sin(0.0)
    leave.set()
    other.join()
    assert device.log == ["Cos"]


def test_an_index_beyond_int32_reaches_a_device_whole():
    with tf.runtime.LoggingDevice():
        assert tf.range(3)[: 2**40].numpy().tolist() == [0, 1, 2]
