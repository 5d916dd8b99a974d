"""The devices of this process, and the switches that hold for all of it."""

from __future__ import annotations

from typing import NamedTuple

from tfnb._src.core import context, devices


class PhysicalDevice(NamedTuple):
    """A piece of hardware that ops can run on."""

    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    """A device that `tf.device` can ask for."""

    name: str
    device_type: str


def _devices(device_type: str | None) -> list[devices.Device]:
    return [device for device in devices.all_devices() if device_type in (None, device.type)]


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The CPU and each GPU that torch can see, or only those of one type.

    >>> tf.config.list_physical_devices("CPU")
    [PhysicalDevice(name='/physical_device:CPU:0', device_type='CPU')]
    """
    return [
        PhysicalDevice(f"/physical_device:{device.type}:{device.index}", device.type)
        for device in _devices(device_type)
    ]


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The physical devices that the runtime may use, which is all of them.

    >>> tf.config.get_visible_devices() == tf.config.list_physical_devices()
    True
    """
    return list_physical_devices(device_type)


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """The devices that ops can be placed on, or only those of one type.

    >>> tf.config.list_logical_devices("CPU")
    [LogicalDevice(name='/device:CPU:0', device_type='CPU')]
    """
    return [
        LogicalDevice(f"/device:{device.type}:{device.index}", device.type)
        for device in _devices(device_type)
    ]


def get_soft_device_placement() -> bool:
    """Whether an op that cannot run where it was asked to runs somewhere else.

    >>> tf.config.get_soft_device_placement()
    True
    """
    return context.settings.soft_placement


def set_soft_device_placement(enabled: bool) -> None:
    """With False, an op that cannot run where it was asked to is an error.

    >>> tf.config.set_soft_device_placement(True)
    >>> with tf.device("/CPU:7"):
    ...     tf.ones(1).device[-5:]
    'CPU:0'
    """
    context.settings.soft_placement = bool(enabled)
    context.forget_placements()


def run_functions_eagerly(run_eagerly: bool) -> None:
    """With True, every tf.function runs as plain Python, where a debugger can follow it.

    >>> tf.config.run_functions_eagerly(True)
    >>> tf.function(tf.executing_eagerly)()
    True
    >>> tf.config.run_functions_eagerly(False)
    """
    context.settings.run_functions_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    """What `run_functions_eagerly` last set.

    >>> tf.config.functions_run_eagerly()
    False
    """
    return context.settings.run_functions_eagerly
