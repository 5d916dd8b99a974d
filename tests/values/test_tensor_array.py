"""Arrays that cross between eager and traced code. The case table has the values."""

import pytest

import tfnb as tf


def test_only_an_eager_write_changes_the_array_that_it_is_called_on():
    def dropped():
        array = tf.TensorArray(tf.int32, 1)
        array.write(0, 7)
        return array.stack()

    assert dropped().numpy().tolist() == [7]
    assert tf.function(dropped)().numpy().tolist() == [0]


def test_a_tape_may_start_watching_after_the_write():
    x = tf.constant(3.0)
    array = tf.TensorArray(tf.float32, 1).write(0, x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = array.stack() * 2
    assert float(tape.gradient(y, x)) == 2


def test_gradients_follow_an_array_into_a_function_and_out():
    x = tf.constant(3.0)
    square_on = tf.function(lambda array: array.write(1, array.read(0) ** 2))
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = square_on(tf.TensorArray(tf.float32, 2).write(0, x)).stack()
    assert y.numpy().tolist() == [3, 9]
    assert float(tape.gradient(y, x)) == 7


def test_a_function_can_capture_an_eager_array():
    array = tf.TensorArray(tf.int32, 2).unstack([4, 5])
    assert int(tf.function(lambda i: array.write(0, 1).read(i))(tf.constant(1))) == 5
    assert array.stack().numpy().tolist() == [4, 5]


def test_arrays_of_two_sizes_do_not_share_a_trace():
    stack = tf.function(lambda array: array.stack())
    for size in (1, 2):
        assert stack(tf.TensorArray(tf.int32, size, element_shape=[])).shape == [size]


def test_specs_relax_in_size_and_in_element_shape():
    small, large = (
        tf.type_spec_from_value(tf.TensorArray(tf.float32, n, element_shape=[n])) for n in (1, 2)
    )
    assert small.most_specific_common_supertype([large]) == tf.TensorArraySpec([None])


def test_an_item_must_have_the_shape_that_the_graph_was_promised():
    @tf.function(input_signature=[tf.TensorSpec([None])])
    def through(x):
        return tf.TensorArray(tf.float32, 1, element_shape=[2]).write(0, x).read(0)

    with pytest.raises(tf.errors.InvalidArgumentError, match="incompatible"):
        through(tf.ones(3))


def test_an_array_can_be_made_from_the_flow_of_another():
    flow = tf.TensorArray(tf.int32, 1).write(0, 7).flow
    assert tf.TensorArray(tf.int32, flow=flow).stack().numpy().tolist() == [7]
