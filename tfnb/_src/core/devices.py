"""The devices of this process, and the choice of one for a device scope."""

from __future__ import annotations

import dataclasses
import functools
from typing import NamedTuple

import torch

from tfnb._src.base.device_names import DeviceSpec


@dataclasses.dataclass(frozen=True, eq=False)
class Device:
    """A logical device. torch forgets the index of a CPU, so tensors carry one of these."""

    type: str
    index: int
    torch_device: torch.device

    @functools.cached_property
    def spec(self) -> DeviceSpec:
        return DeviceSpec("localhost", 0, 0, self.type, self.index)

    @functools.cached_property
    def name(self) -> str:
        return self.spec.to_string()

    def matches(self, wanted: DeviceSpec) -> bool:
        return self.spec.make_merged_spec(wanted) == self.spec


class Placement(NamedTuple):
    """Where an op runs, and why there."""

    device: Device
    requested: DeviceSpec
    reason: str
    is_fallback: bool = False


HOST = Device("CPU", 0, torch.device("cpu"))
ANYWHERE = DeviceSpec()


@functools.cache
def all_devices() -> tuple[Device, ...]:
    """The host, then each GPU. Found on first use, so that importing does not touch CUDA."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return (HOST, *(Device("GPU", i, torch.device("cuda", i)) for i in range(count)))


@functools.cache
def choose_device(requested: DeviceSpec) -> Placement:
    """The best device for a request: the first GPU that matches it, or else the CPU."""
    preferred = sorted(all_devices(), key=lambda device: device.type == "CPU")
    for device in preferred:
        if device.matches(requested):
            reason = "the default device" if requested == ANYWHERE else "asked for by tf.device"
            return Placement(device, requested, reason)
    same_type = (device for device in preferred if device.type == requested.device_type)
    reason = f"{requested.to_string()} does not exist, and soft placement is on"
    return Placement(next(same_type, preferred[0]), requested, reason, is_fallback=True)
