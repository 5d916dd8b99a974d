import threading

import pytest

import tfnb as tf


def test_an_error_leaves_no_scope_open():
    with pytest.raises(KeyError), tf.name_scope("a"), tf.device("/CPU:0"):
        raise KeyError
    assert tf.get_current_name_scope() == ""


def test_a_name_scope_belongs_to_its_thread():
    seen = []
    with tf.name_scope("a"):
        thread = threading.Thread(target=lambda: seen.append(tf.get_current_name_scope()))
        thread.start()
        thread.join()
    assert seen == [""]


def test_a_missing_device_is_an_error_without_soft_placement():
    tf.config.set_soft_device_placement(False)
    try:
        assert not tf.config.get_soft_device_placement()
        with pytest.raises(tf.errors.InvalidArgumentError, match="no such"), tf.device("/CPU:7"):
            tf.ones(2) + 1
    finally:
        tf.config.set_soft_device_placement(True)


def test_every_listed_device_can_be_asked_for():
    for device in tf.config.list_logical_devices():
        with tf.device(device.name):
            assert tf.ones(1).device.endswith(device.name)
