"""Types of device that bring kernels of their own, which work on ordinary payloads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from tfnb._src.base import errors
from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core import context, devices
from tfnb._src.core.devices import Device
from tfnb._src.core.op_def import registry
from tfnb._src.devices.api_defs import find_op
from tfnb._src.devices.configuration import MAX_CPUS, add_devices

_Kernel = Callable[..., Any]


class KernelContext:
    """The first argument of a pluggable kernel: where it runs, and its way to variables."""

    def __init__(self, device: Device) -> None:
        self.device = device.name
        self.device_index = device.index
        self.torch_device = device.torch_device

    def read_variable(self, handle: Any) -> Any:
        """The value of the variable that a resource input stands for. Do not write to it."""
        return registry["ReadVariableOp"].kernel(handle, dtype=None)

    def assign_variable(self, handle: Any, value: Any) -> None:
        registry["AssignVariableOp"].kernel(handle, value)


def register_device_type(device_type: str, count: int = 1, torch_device: Any = "cpu") -> list[str]:
    """Adds `count` devices of a new type, whose tensors live on `torch_device`, and names them.

    They hold variables and run functions. Any other op needs a kernel from `register_kernel`, or
    else falls back to the host.
    """
    if DeviceSpec.from_string(f"/device:{device_type}:0").device_type != device_type:
        raise ValueError(f"{device_type!r} cannot be a type of device. Try one such as 'TOY'.")
    if type(count) is not int or not 0 < count <= MAX_CPUS:
        raise ValueError(f"`count` must be from 1 to {MAX_CPUS}, not {count!r}.")
    memory = torch.device(torch_device)
    present = [each for each in devices.all_devices() if each.type == device_type]
    if [each.torch_device for each in present if not each.is_plain] == [memory] * count:
        return [device.name for device in present]  # the same cell has run again
    if device_type in {"GPU", devices.CUSTOM, *(each.type for each in devices.all_devices())}:
        raise errors.AlreadyExistsError(
            None, None, f"The device type {device_type} exists already."
        )
    kernels: dict[str, _Kernel] = {}
    added = [Device(device_type, index, memory, kernels=kernels) for index in range(count)]
    add_devices(*added)
    return [device.name for device in added]


def register_kernel(op_type: str, device_type: str) -> Callable[[_Kernel], _Kernel]:
    """Decorates the kernel of an op for a type from `register_device_type`, in place of any other.

    The kernel takes a KernelContext, and then what the op's own kernel takes.
    """
    tables = {each.type: each.kernels for each in devices.all_devices()}
    kernels = tables.get(device_type)
    if kernels is None:
        raise errors.NotFoundError(None, None, f"{device_type!r} is no pluggable type of device.")
    # Generated code leaves out an attribute that has its default, and eager code does not.
    defaults = find_op(op_type).signature.defaults

    def register(kernel: _Kernel) -> _Kernel:
        def run(device: Device, /, *inputs: Any, **attrs: Any) -> Any:
            return kernel(KernelContext(device), *inputs, **(defaults | attrs))

        with context.changing_devices():
            kernels[op_type] = run
        return kernel

    return register
