"""Where one op runs, given the device that its scope asks for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tfnb._src.base import dtypes, errors
from tfnb._src.core import devices
from tfnb._src.core.context import settings
from tfnb._src.core.devices import HOST, Device, Placement
from tfnb._src.core.tensor import EagerTensor

if TYPE_CHECKING:
    from tfnb._src.core.op_def import OpDef


def is_only_device(device: Device) -> bool:
    return devices.all_devices() == (device,)


def place(
    op: OpDef, inputs: Sequence[Any], attrs: Mapping[str, Any], scope: Placement
) -> Placement:
    """The scope's choice, unless the op is tied to a variable or to the host."""
    if scope.is_fallback and not settings.soft_placement:
        names = ", ".join(device.name for device in devices.all_devices())
        raise errors.invalid_argument(
            f"Cannot run {op.name} on {scope.requested.to_string()}: there is no such device, and "
            f"soft placement is off. The devices are {names}."
        )
    if is_only_device(scope.device) or op.signature.function_attrs:
        return scope

    first = inputs[0] if inputs else None
    if type(first) is EagerTensor and first._dtype is dtypes.resource:
        if first._device is scope.device:
            return scope
        return Placement(first._device, scope.requested, "its variable lives there")

    if scope.device.type != "CPU" and (op.host_only or _handles_strings(inputs, attrs)):
        insisted = scope.requested.device_type is not None
        if insisted and not settings.soft_placement:
            raise errors.invalid_argument(
                f"Cannot run {op.name} on {scope.device.name}, and soft placement is off."
            )
        return Placement(HOST, scope.requested, "it runs only on the host", insisted)
    return scope


def _handles_strings(inputs: Sequence[Any], attrs: Mapping[str, Any]) -> bool:
    types = [*attrs.values(), *(getattr(x, "_dtype", None) for x in inputs)]
    return any(dtype is dtypes.string for dtype in types)
