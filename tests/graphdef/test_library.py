import gc
import re

import pytest

import tfnb as tf
from tfnb._src.base import protos
from tfnb._src.graphdef import library


def traced(function):
    return tf.function(function).get_concrete_function(tf.TensorSpec([]))


def cube(x):
    return tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, y * x), (0, x))[1]


@pytest.fixture
def added():
    concrete = traced(cube)
    message = concrete.function_def
    message.signature.name = "Cube"
    library.add_function_def(message)
    yield message
    if library.has_function("Cube"):
        library.remove_function("Cube")


def test_an_added_function_is_called_as_an_op(added):
    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        (y,) = library.call_function("Cube", [x])
    assert (y, tape.gradient(y, x)) == (8.0, 12.0)
    assert traced(lambda x: library.call_function(b"Cube", [x])[0])(x) == 8.0

    message = protos.GraphDef()
    message.node.add(name="x", op="Placeholder").attr["dtype"].type = 1
    message.node.add(name="y", op="Cube", input=["x"])
    assert traced(lambda x: tf.import_graph_def(message, {"x": x}, ["y:0"])[0])(x) == 8.0


def test_looking_up(added):
    assert "Cube" in library.list_function_names()
    assert library.get_op_def("Cube") == added.signature
    library.get_function_def("Cube").Clear()
    assert library.get_function_def("Cube") == added
    assert [argument.name for argument in library.get_op_def("MatMul").input_arg] == ["a", "b"]
    with pytest.raises(tf.errors.NotFoundError, match="Missing"):
        library.get_op_def("Missing")


def test_bad_calls_and_additions(added):
    for inputs, reason in (([], "takes 1"), ([tf.constant(1)], "int32"), ([[1.0]], "shape")):
        with pytest.raises(tf.errors.InvalidArgumentError, match=reason):
            library.call_function("Cube", inputs)
    for name in ("Cube", "MatMul"):
        added.signature.name = name
        with pytest.raises(tf.errors.InvalidArgumentError, match="is the name of"):
            library.add_function_def(added)
    added.signature.name = "Broken"
    added.ClearField("ret")
    with pytest.raises(tf.errors.InvalidArgumentError, match="Nothing is returned"):
        library.add_function_def(added)
    assert not library.has_function("Broken")


def test_removal_notifies_once_and_spares_the_callers(added):
    caller, heard = traced(lambda x: library.call_function("Cube", [x])[0]), []
    for number in (1, 2):
        library.add_remove_function_notifier("Cube", lambda number=number: heard.append(number))
    library.remove_function("Cube")
    gc.collect()
    assert (heard, library.has_function("Cube"), caller(tf.constant(2.0))) == ([1, 2], False, 8.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="not in the library"):
        library.remove_function("Cube")
    with pytest.raises(tf.errors.NotFoundError):
        library.add_remove_function_notifier("Cube", print)


def test_a_trace_is_in_the_library_until_it_is_collected():
    concrete, heard = traced(cube), []
    name = concrete.name
    assert re.fullmatch(rb"__inference_cube_\d+", name)
    assert name != traced(cube).name
    assert library.call_function(name, [3.0]) == [27.0]
    (loop,) = [node for node in library.get_function_def(name).node_def if "body" in node.attr]
    body = loop.attr["body"].func.name
    assert library.get_op_def(body).name == body
    library.add_remove_function_notifier(name, lambda: heard.append(name))
    del concrete
    gc.collect()
    assert (heard, library.has_function(name), library.has_function(body)) == ([name], False, False)


def test_a_variable_is_passed_as_its_handle():
    v, other = tf.Variable(1.0), tf.Variable(10.0)
    concrete = traced(lambda x: v.assign_add(x))
    library.call_function(concrete.name, [2.0, other.handle])
    assert (v.numpy(), other.numpy()) == (1.0, 12.0)
