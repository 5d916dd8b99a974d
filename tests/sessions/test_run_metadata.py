"""Run metadata for functions, and the profiler that feeds it."""

import gzip
import json

import pytest

import tfnb as tf
from tfnb import runtime
from tfnb._src.core import context

profiler = tf.profiler.experimental


@pytest.fixture(autouse=True)
def _all_off_afterwards():
    runtime.export_run_metadata()
    yield
    runtime.disable_run_metadata()
    runtime.disable_graph_collection()
    assert not context.observers


@tf.function
def wave(x):
    return tf.sin(x * (tf.constant(2.0) + 1), name="wave")


def steps(metadata):
    return {n.node_name: n for device in metadata.step_stats.dev_stats for n in device.node_stats}


def test_each_node_has_its_time_device_and_bytes():
    runtime.enable_run_metadata()
    result = wave(tf.ones([2, 3]))
    metadata = runtime.export_run_metadata()
    step = steps(metadata)["wave"]
    assert step.all_end_rel_nanos > 0
    assert step.output[0].tensor_description.allocation_description.requested_bytes == 24
    assert result.device in [device.device for device in metadata.step_stats.dev_stats]
    assert not metadata.function_graphs
    assert not steps(runtime.export_run_metadata())


def test_graphs_are_collected_apart_from_times():
    runtime.enable_graph_collection()
    wave(tf.ones(2))
    metadata = runtime.export_run_metadata()
    (graphs,) = metadata.function_graphs
    assert "AddV2" in {node.op for node in graphs.pre_optimization_graph.node}
    assert "AddV2" not in {node.op for node in graphs.post_optimization_graph.node}
    assert all(node.device for part in graphs.partition_graphs for node in part.node)
    assert not steps(metadata)


def test_a_function_on_two_devices_has_two_partitions():
    first, second = runtime.ensure_cpus(2)

    @tf.function
    def f(x):
        with tf.device(second):
            return tf.sin(x)

    runtime.enable_graph_collection()
    with tf.device(first):
        f(tf.ones(1))
    parts = runtime.export_run_metadata().partition_graphs
    assert {node.op: node.device for part in parts for node in part.node}["Sin"] == second
    assert len(parts) == 2


def test_the_profiler_writes_a_trace_and_feeds_the_run_metadata(tmp_path):
    with profiler.Profile(tmp_path), profiler.Trace("train", step_num=3):
        wave(tf.ones(4))
    (path,) = tmp_path.glob("plugins/profile/*/*")
    events = {e["name"]: e for e in json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]}
    assert events["train"]["args"] == {"step_num": "3"}
    assert events["train"]["ts"] <= events["wave"]["ts"]
    assert {"train", "wave"} <= steps(runtime.export_run_metadata()).keys()


def test_the_profiler_runs_once_at_a_time(tmp_path):
    with pytest.raises(tf.errors.UnavailableError):
        profiler.stop()
    with profiler.Profile(tmp_path), pytest.raises(tf.errors.AlreadyExistsError):
        profiler.start(tmp_path)
