"""The expected texts are TensorFlow's."""

import pytest

import tfnb as tf


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        (None, ""),
        ("/", ""),
        ("cpu", "/device:CPU:*"),
        ("/Cpu:0", "/device:CPU:0"),
        ("/gpu:01", "/device:GPU:1"),
        ("/device:gpu:1", "/device:GPU:1"),
        ("/device:Gpu:0", "/device:Gpu:0"),
        ("/tpu:0", "/device:TPU:0"),
        ("/job:a/job:b", "/job:b"),
        ("/task:1/job:a.b", "/job:a.b/task:1"),
    ],
)
def test_names_are_read(name, whole):
    assert tf.DeviceSpec.from_string(name).to_string() == whole


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *[
            (each, "Cannot read")
            for each in ("/GPU:a", "CPU:", "/CPU:0:1", "/device:GPU", "/task:*")
        ],
        ("gpu:0/cpu:0", "more than one"),
        ("cuda:0", "/GPU:0"),
        ("/physical_device:CPU:0", "logical devices"),
    ],
)
def test_malformed_names_are_explained(name, words):
    with pytest.raises(ValueError, match=words):
        tf.device(name)


def test_fields_take_their_types():
    spec = tf.DeviceSpec(job=1, replica="2", device_type="gpu", device_index="1")
    assert (
        repr(spec) == "<DeviceSpec(job=1, replica=2, task=None, device_type=GPU, device_index=1)>"
    )
    assert spec == tf.DeviceSpec.from_string("/job:1/replica:2/GPU:1")


def test_another_job_is_no_fallback():
    with pytest.raises(tf.errors.InvalidArgumentError, match="job 'ps'"), tf.device("/job:ps"):
        tf.constant(1) + 1
