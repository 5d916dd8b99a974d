"""The devices of this process, and the choice of one for a device scope."""

from __future__ import annotations

import dataclasses
import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import torch

from tfnb._src.base.device_names import DeviceSpec


class Handler(Protocol):
    """What stands behind a custom device. It runs whole ops, on values that only it understands."""

    def run(self, op: Any, inputs: Sequence[Any], attrs: dict[str, Any]) -> Sequence[Any]: ...

    def adopt(self, tensor: Any) -> Any: ...

    def export(self, tensor: Any, destination: Device) -> Any: ...

    def describe(self, tensor: Any) -> str: ...


@dataclasses.dataclass(eq=False)
class Device:
    """A logical device. torch forgets the index of a CPU, so tensors carry one of these."""

    type: str
    index: int
    torch_device: torch.device
    handler: Handler | None = None
    # A pluggable device runs only the ops that it has a kernel for.
    kernels: dict[str, Callable[..., Any]] | None = None
    memory_limit: int | None = None  # in bytes
    host_side_of: Device | None = None

    @property
    def spec(self) -> DeviceSpec:
        return DeviceSpec(registry.job, 0, registry.task, self.type, self.index)

    @property
    def name(self) -> str:
        return _full_name(registry.job, registry.task, self.type, self.index)

    @property
    def short_name(self) -> str:
        return f"{self.type}:{self.index}"

    @property
    def backing_name(self) -> str:
        return HOST.name if self.host_side_of else self.name

    @functools.cached_property
    def host_side(self) -> Device:
        """This device with the host's memory. A GPU keeps sizes there, to be read with no wait."""
        return Device(self.type, self.index, HOST.torch_device, host_side_of=self)

    @property
    def is_plain(self) -> bool:
        return self.handler is None and self.kernels is None

    def matches(self, wanted: DeviceSpec) -> bool:
        return self.spec.make_merged_spec(wanted) == self.spec

    def kernel_of(self, op: Any, dtype: Any) -> Callable[..., Any]:
        own = self.kernels.get(op.name) if self.kernels else None
        return functools.partial(own, self) if own else op.kernel_of(dtype)


@functools.lru_cache(maxsize=1024)
def _full_name(job: str, task: int, device_type: str, index: int) -> str:
    return DeviceSpec(job, 0, task, device_type, index).to_string()


class Placement(NamedTuple):
    """Where an op runs, and why there."""

    device: Device
    requested: DeviceSpec
    reason: str
    is_fallback: bool = False


@dataclasses.dataclass(eq=False)
class Hardware:
    """A physical device, and what is to be made of it when the first op runs."""

    type: str
    index: int
    torch_device: torch.device
    is_visible: bool = True
    memory_limits: Sequence[int | None] = (None,)  # one for each logical device


HOST = Device("CPU", 0, torch.device("cpu"))
ANYWHERE = DeviceSpec()


@dataclasses.dataclass
class Registry:
    """Change it through `context.changing_devices`, so that every thread finds out."""

    logical: tuple[Device, ...] | None = None  # None until something has needed a device
    # A custom device lasts for as long as its object, or any tensor on it.
    custom: weakref.WeakValueDictionary[int, Device] = dataclasses.field(
        default_factory=weakref.WeakValueDictionary
    )
    job: str = "localhost"
    task: int = 0
    generation: int = 0  # generated code has its placements built in, and is keyed by this


registry = Registry()
CUSTOM = "CUSTOM"


@functools.cache
def hardware() -> tuple[Hardware, ...]:
    """The host, then each GPU. Found on first use, so that importing does not touch CUDA."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if count:
        allow_tensor_float_32(True)  # TensorFlow's default
    gpus = (Hardware("GPU", i, torch.device("cuda", i)) for i in range(count))
    return (Hardware("CPU", 0, HOST.torch_device), *gpus)


def allow_tensor_float_32(enabled: bool) -> None:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = enabled


def all_devices() -> tuple[Device, ...]:
    """The logical devices, without custom ones. The host is always the first."""
    if registry.logical is None:
        cpu, *gpus = hardware()
        found = [HOST]
        found += [Device("CPU", i, cpu.torch_device) for i in range(1, len(cpu.memory_limits))]
        parts = [(gpu, limit) for gpu in gpus if gpu.is_visible for limit in gpu.memory_limits]
        for index, (gpu, limit) in enumerate(parts):
            found.append(Device(gpu.type, index, gpu.torch_device, memory_limit=limit))
        registry.logical = tuple(found)
    return registry.logical


def is_alone(device: Device) -> bool:
    """Whether no tensor can be anywhere else."""
    return all_devices() == (device,) and not registry.custom


def choose_device(requested: DeviceSpec) -> Placement:
    """The best device for a request: the first GPU that matches it, or else the CPU."""
    if requested.device_type == CUSTOM:
        custom = registry.custom.get(requested.device_index or 0)
        if custom is not None:
            return Placement(custom, requested, "asked for by tf.device")
    return _choose_logical(requested, registry.generation)


@functools.lru_cache(maxsize=1024)
def _choose_logical(requested: DeviceSpec, generation: int) -> Placement:
    preferred = sorted(all_devices(), key=lambda device: device.type != "GPU")
    for device in preferred:
        if device.matches(requested):
            reason = "the default device" if requested == ANYWHERE else "asked for by tf.device"
            return Placement(device, requested, reason)
    same_type = (device for device in preferred if device.type == requested.device_type)
    reason = f"{requested.to_string()} does not exist, and soft placement is on"
    return Placement(next(same_type, preferred[0]), requested, reason, is_fallback=True)
