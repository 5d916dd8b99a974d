"""The eager handler: it unwraps an op's inputs, runs the kernel and wraps what that returns."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.core import placer
from tfnb._src.core.binding import bind
from tfnb._src.core.conversion import to_indices
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.failures import explain_failure
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.payloads import moved
from tfnb._src.core.tensor import EagerTensor

if TYPE_CHECKING:
    from tfnb._src.core.op_def import OpDef

_MAX_KNOWN_CALLS = 4096
# A float is left out since 0.0 equals -0.0, and any other object since it would be kept alive.
_KEY_TYPES = frozenset([bool, int, str, DType])


def run_kernel(
    op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any], device: Device, may_copy: bool = True
) -> list[EagerTensor]:
    signature = op.signature
    arguments = signature.flat_inputs(attrs, len(inputs)) if signature.reads_tensors else None
    values = []
    for index, x in enumerate(inputs):
        if not isinstance(x, EagerTensor):
            if type(x) is SymbolicTensor:
                raise TypeError(x.out_of_scope())
            values.append(x)
        elif arguments and arguments[index].on_host:
            values.append(x._value.tolist())
        else:
            values.append(x._value if x._device is device else placer.brought_to(device, x, op))

    kernel = device.kernel_of(op, attrs.get(signature.main_type or ""))
    keywords = _keywords(op, attrs, device)
    try:
        results = signature.as_outputs(kernel(*signature.group(values, attrs), **keywords))
    except Exception as error:
        raise explain_failure(op, inputs, attrs, error) from error.__cause__

    outputs = []
    for index, dtype in enumerate(signature.output_dtypes(attrs, len(results))):
        value = moved(results[index], device.torch_device) if may_copy else results[index]
        outputs.append(EagerTensor(value, dtype, device_for_result(dtype, device)))
    return outputs


def _keywords(op: OpDef, attrs: dict[str, Any], device: Device) -> dict[str, Any]:
    keywords = {name: attrs[name] for name in op.signature.attribute_readers}
    if op.signature.takes_device:
        keywords["device"] = device.torch_device
    return keywords


def device_for_result(dtype: DType, device: Device) -> Device:
    return HOST if dtype is dtypes.string and device.type != "CPU" else device


class HostCall:
    """An op with its attributes, ready to run where the host is the only device."""

    def __init__(self, op: OpDef, attrs: dict[str, Any]) -> None:
        self.op = op
        self.attrs = attrs

    def run(self, inputs: Sequence[Any]) -> Sequence[EagerTensor]:
        return run_kernel(self.op, inputs, self.attrs, HOST, may_copy=False)


class KnownCall(HostCall):
    """The same, for an op without lists. All that follows from the dtypes is worked out once."""

    def __init__(self, op: OpDef, attrs: dict[str, Any]) -> None:
        super().__init__(op, attrs)
        kernel = op.kernel_of(attrs.get(op.signature.main_type or ""))
        self.kernel = functools.partial(kernel, **_keywords(op, attrs, HOST))
        self.dtypes = op.signature.output_dtypes(attrs, len(op.signature.outputs))

    def run(self, inputs: Sequence[Any]) -> Sequence[EagerTensor]:
        try:
            result = self.kernel(*[x._value if type(x) is EagerTensor else x for x in inputs])
        except Exception as error:
            raise explain_failure(self.op, inputs, self.attrs, error) from error.__cause__
        if len(self.dtypes) == 1:
            return (EagerTensor(result, self.dtypes[0], HOST),)
        return [EagerTensor(result[i], dtype, HOST) for i, dtype in enumerate(self.dtypes)]


_known_calls: dict[tuple[Any, ...], KnownCall] = {}


def host_call(op: OpDef, args: Sequence[Any], given: dict[str, Any]) -> tuple[Any, HostCall]:
    """The inputs of a call, and what runs it. A call like an earlier one is not checked again."""
    key = _key(op, args, given)
    if call := _known_calls.get(key):
        count = op.signature.operand_count
        return args if len(args) == count else (*args[:count], *map(to_indices, args[count:])), call
    inputs, attrs = bind(op, args, given, None)
    key = key or _key(op, inputs, given)
    if not key:
        return inputs, HostCall(op, attrs)
    if key not in _known_calls and len(_known_calls) >= _MAX_KNOWN_CALLS:
        _known_calls.clear()
    return inputs, _known_calls.get(key) or _known_calls.setdefault(key, KnownCall(op, attrs))


def _key(op: OpDef, args: Sequence[Any], given: dict[str, Any]) -> tuple[Any, ...]:
    """All that binding depends on, or nothing if this call cannot be told from another."""
    count = op.signature.operand_count
    if count is None:
        return ()
    key: tuple[Any, ...] = op, len(args)
    for x in args[:count]:
        if type(x) is not EagerTensor or x._device is not HOST:
            return ()
        key += (x._dtype,)
    for item in given.items():
        if type(item[1]) not in _KEY_TYPES:
            return ()
        key += item
    return key
