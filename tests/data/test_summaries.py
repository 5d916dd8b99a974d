import numpy as np
import pytest

import tfnb as tf
from tfnb._src.base import protos


@pytest.fixture
def log(tmp_path):
    """A writer, and a function that gives the events in its file."""
    writer = tf.summary.create_file_writer(tmp_path)
    yield writer, lambda: list(tf.compat.v1.train.summary_iterator(next(tmp_path.iterdir())))[1:]
    writer.close()


def test_a_function_writes_at_the_step_of_each_call(log):
    writer, events = log
    step = tf.Variable(0, dtype=tf.int64)

    @tf.function
    def train(x):
        with writer.as_default(step), tf.summary.record_if(lambda: step % 2 == 0):
            tf.summary.scalar("loss", x)
        step.assign_add(1)

    for x in range(4):
        train(tf.constant(x * 10.0))
    found = [(x.step, tf.make_ndarray(x.summary.value[0].tensor)) for x in events()]
    assert found == [(0, 0), (2, 20)]
    assert tf.summary.experimental.get_step() is None


def test_graphs(log):
    writer, events = log
    double = tf.function(lambda x: x * 2)
    with writer.as_default():
        assert tf.summary.graph(double.get_concrete_function(tf.ones(1)).graph)
        tf.summary.trace_on()
        double(tf.ones(1))
        tf.summary.trace_export("trace", step=0)
    given, traced = events()
    run = protos.RunMetadata.FromString(traced.summary.value[0].tensor.string_val[0])
    graphs = (
        protos.GraphDef.FromString(given.graph_def),
        run.function_graphs[0].pre_optimization_graph,
    )
    assert all("Mul" in [node.op for node in graph.node] for graph in graphs)


def test_only_the_first_replica_writes(log):
    writer, events = log
    strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
    with writer.as_default(step=1):
        strategy.run(lambda: tf.summary.scalar("x", 1.0))
    assert len(events()) == 1


def test_a_histogram_leaves_out_what_is_not_finite(log):
    writer, events = log
    with writer.as_default(step=1):
        tf.summary.histogram("x", [0.0, np.nan, 1.0, np.inf], buckets=1)
    assert tf.make_ndarray(events()[0].summary.value[0].tensor).tolist() == [[0, 1, 2]]


def test_mistakes(log):
    writer, events = log
    assert not tf.summary.scalar("unheard", 1.0)
    with writer.as_default():
        with pytest.raises(ValueError, match="No step"):
            tf.summary.scalar("x", 1.0)
        with pytest.raises(ValueError, match="scalar shape"):
            tf.summary.scalar("x", [1.0], step=0)
    writer.close()
    with pytest.raises(RuntimeError, match="closed"):
        writer.set_as_default()
    assert not events()
