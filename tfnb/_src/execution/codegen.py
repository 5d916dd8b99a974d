"""Writes a graph out as straight-line Python: one line a node, on bare torch tensors.

A function that doubles a sum comes out as:

    def double_sum(x):
        Sum_1 = Sum(x, [0])
        mul = Mul(Sum_1, mul_y)
        return [mul]
"""

from __future__ import annotations

import keyword
import math
import re
import time
from typing import TYPE_CHECKING, Any

import torch

from tfnb._src.core import devices, payloads, placer
from tfnb._src.core.conversion import eager_constant
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.core.inference import is_fully_known
from tfnb._src.execution.executable import Executable, report_node
from tfnb._src.execution.pruning import needed_nodes

if TYPE_CHECKING:
    from tfnb._src.execution.graph_function import GraphFunction

# Freeing a tensor smaller than this early is not worth a line.
_ELEMENTS_WORTH_FREEING = 4096


def generate(function: GraphFunction, device: torch.device, with_probes: bool) -> Executable:
    return _Writer(function, device, with_probes).write()


class _Writer:
    """Nothing from a graph is ever pasted into the source. Names are rebuilt from safe
    characters, and any value but a plain literal is passed by reference."""

    def __init__(self, function: GraphFunction, device: torch.device, with_probes: bool) -> None:
        self.function = function
        self.device = next(d for d in devices.all_devices() if d.torch_device == device)
        self.with_probes = with_probes
        self.lines: list[str] = []
        self.node_at_line: dict[int, Operation] = {}
        self.globals: dict[str, Any] = {}
        self.global_names: dict[int, str] = {}
        self.local_names: dict[int, str] = {}
        self.name_counts: dict[str, int] = dict.fromkeys(["_start", "__builtins__", "__debug__"], 0)

    def write(self) -> Executable:
        function = self.function
        name = self.fresh_name(function.name)
        parameters = [self.define(x) for x in function.inputs]
        self.lines.append(f"def {name}({', '.join(parameters)}):")

        computed = [y for y in function.outputs if not _is_constant(y)]
        nodes = needed_nodes(function.graph, computed, inputs_of=_computed_inputs)
        given = {x.op for x in function.inputs}
        nodes = [node for node in nodes if node not in given]
        last_use = {x._serial: node for node in nodes for x in _computed_inputs(node)}
        for y in (*function.outputs, *function.inputs):
            last_use.pop(y._serial, None)
        for node in nodes:
            self.write_node(node)
            dead = [x for x in node.inputs if last_use.get(x._serial) is node and _is_large(x)]
            if dead:
                self.emit(
                    f"del {', '.join(dict.fromkeys(self.local_names[x._serial] for x in dead))}"
                )

        results = [self.tensor(y, self.device) for y in function.outputs]
        self.emit(f"return [{', '.join(results)}]")
        source = "\n".join(self.lines) + "\n"
        return Executable(name, source, self.globals, self.node_at_line, self.local_names)

    def write_node(self, node: Operation) -> None:
        op, signature = node.definition, node.definition.signature
        device = placement_of(node, self.device).device
        inputs = signature.flat_inputs(node.attrs, len(node.inputs))
        flat = [
            self.host_value(x) if argument.on_host else self.tensor(x, device)
            for argument, x in zip(inputs, node.inputs, strict=True)
        ]
        grouped = signature.group(flat, node.attrs)
        arguments = [f"[{', '.join(a)}]" if isinstance(a, list) else a for a in grouped]
        for name in signature.attribute_readers:
            value = node.attrs[name]
            if name not in signature.defaults or not _same(value, signature.defaults[name]):
                arguments.append(f"{name}={self.value(value, getattr(value, 'name', name))}")
        if signature.takes_device:
            arguments.append(f"device={self.reference(device.torch_device, 'device')}")

        kernel = self.reference(op.kernel_of(node.attrs.get(signature.main_type or "")), op.name)
        results = ", ".join(self.define(y) for y in node.outputs)
        target = f"{results} = " if signature.returns_one else f"[{results}] = " if results else ""
        if self.with_probes:
            self.emit(f"_start = {self.reference(time.perf_counter_ns, 'clock')}()")
        self.emit(f"{target}{kernel}({', '.join(arguments)})")
        self.node_at_line[len(self.lines)] = node
        if self.with_probes:
            probe = self.reference(report_node, "probe")
            self.emit(f"{probe}({self.reference(node, 'node')}, [{results}], _start)")

    def emit(self, line: str) -> None:
        self.lines.append(f"    {line}")

    def define(self, tensor: SymbolicTensor) -> str:
        self.local_names[tensor._serial] = name = self.fresh_name(tensor.op.name)
        return name

    def tensor(self, tensor: SymbolicTensor, device: devices.Device) -> str:
        """An expression for the payload of a tensor, on a device."""
        if _is_constant(tensor):
            payload = payloads.moved(_constant_payload(tensor), device.torch_device)
            return self.reference(payload, tensor.op.name)
        name = self.local_names[tensor._serial]
        if placer.is_only_device(device) or tensor._dtype._torch is None:
            return name
        return f"{name}.to({self.reference(device.torch_device, 'device')})"

    def host_value(self, tensor: SymbolicTensor) -> str:
        if not _is_constant(tensor):
            return f"{self.local_names[tensor._serial]}.tolist()"
        known = tensor._known
        return self.value(_constant_payload(tensor).tolist() if known is None else known, "indices")

    def value(self, value: Any, hint: Any) -> str:
        return repr(value) if _is_literal(value) else self.reference(value, str(hint))

    def reference(self, value: Any, hint: str) -> str:
        """The name of a global that holds `value`."""
        if id(value) not in self.global_names:
            self.global_names[id(value)] = name = self.fresh_name(hint)
            self.globals[name] = value
        return self.global_names[id(value)]

    def fresh_name(self, hint: str) -> str:
        base = re.sub(r"\W+", "_", hint, flags=re.ASCII)[-60:].strip("_")
        if not base.isidentifier() or keyword.iskeyword(base):
            base = f"v_{base}"
        name = base
        while name in self.name_counts:
            self.name_counts[base] += 1
            name = f"{base}_{self.name_counts[base]}"
        self.name_counts[name] = 0
        return name


def placement_of(node: Operation, default: devices.Device) -> devices.Placement:
    """Where a node runs, in a function that was called on `default`."""
    if node.requested_device == devices.ANYWHERE:
        scope = devices.Placement(default, devices.ANYWHERE, "the device of its function")
    else:
        scope = devices.choose_device(node.requested_device)
    return placer.place(node.definition, node.inputs, node.attrs, scope)


def _is_constant(tensor: SymbolicTensor) -> bool:
    """Whether the value is settled already, as it is for the shape of a tensor of fixed size."""
    return tensor.op.type == "Const" or is_fully_known(tensor._known)


def _constant_payload(tensor: SymbolicTensor) -> Any:
    if tensor.op.type == "Const":
        return tensor.op.attrs["value"]._value
    payload = eager_constant(tensor._known, tensor._dtype, devices.HOST)._value
    return payload.reshape(tensor.shape.as_list()) if tensor.shape.is_fully_defined() else payload


def _computed_inputs(node: Operation) -> list[SymbolicTensor]:
    return [x for x in node.inputs if not _is_constant(x)]


def _is_large(tensor: SymbolicTensor) -> bool:
    count = tensor.shape.num_elements()
    return count is None or count >= _ELEMENTS_WORTH_FREEING


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= 16 and all(map(_is_literal, value))
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (bool, int, str)


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default
