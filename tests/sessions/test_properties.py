"""Static inference, with and without trust in the feeds."""

import pytest

import tfnb as tf

v1 = tf.compat.v1


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 3], "x")
        tf.matmul(x, [[1.0, 1.0]] * 3, name="product")
        tf.identity(tf.shape(x)[1], "width")
        tf.cond(tf.size(x) > 0, lambda: x, lambda: -x, name="choice")
        count = tf.cast(tf.sqrt(tf.constant(16.0, name="area")), tf.int32)
        tf.fill([count, 1000], 1.0, name="filled")
        tf.cast(tf.random.uniform([]), tf.int32, name="drawn")
        tf.gather([1.0], [5], name="failing")
    return graph


def inferred(graph, feeds=(), **options):
    properties = tf.runtime.GraphProperties(graph, feeds)
    properties.infer_statically(**options)
    return properties


@pytest.mark.parametrize("form", [lambda graph: graph, tf.Graph.as_graph_def])
def test_inputs_and_outputs_have_dtypes_shapes_and_values(graph, form):
    properties = inferred(form(graph))
    x, ones = properties.input_properties("product")
    assert x == (tf.float32, [None, 3], None)
    assert ones.value.tolist() == [[1, 1]] * 3
    assert properties.output_properties("product") == [(tf.float32, [None, 2], None)]
    assert properties.output_properties("width")[0].value == 3


def test_a_feed_keeps_its_shape_only_if_it_is_assumed_valid(graph):
    doubting = inferred(graph, ["x"])
    trusting = inferred(graph, ["x:0"], assume_valid_feeds=True)
    assert doubting.output_properties("choice")[0].shape.rank is None
    assert trusting.output_properties("choice")[0].shape == [None, 3]
    assert doubting.output_properties("width")[0].value is None
    assert trusting.output_properties("width")[0].value == 3
    assert graph.get_tensor_by_name("x:0").shape == [None, 3]


def test_aggressive_inference_runs_small_pure_nodes(graph):
    assert inferred(graph).output_properties("filled")[0].shape == [None, 1000]
    properties = inferred(graph, aggressive_shape_inference=True)
    assert properties.output_properties("filled") == [(tf.float32, [4, 1000], None)]
    assert properties.output_properties("drawn")[0].value is None
    assert properties.output_properties("failing") == [(tf.float32, [1], None)]
    fed = inferred(graph, ["area"], aggressive_shape_inference=True, assume_valid_feeds=True)
    assert fed.output_properties("filled")[0].shape == [None, 1000]


def test_values_can_be_left_out(graph):
    properties = inferred(graph, include_input_tensor_values=False)
    assert properties.input_properties("width")[0].value is None
    assert properties.output_properties("width")[0].value == 3


def test_misuse(graph):
    with pytest.raises(tf.errors.FailedPreconditionError, match="infer_statically"):
        tf.runtime.GraphProperties(graph).input_properties("x")
    with pytest.raises(tf.errors.NotFoundError, match="'y'"):
        inferred(graph).input_properties("y")
    with pytest.raises(TypeError, match="GraphDef"):
        tf.runtime.GraphProperties("graph.pb")
