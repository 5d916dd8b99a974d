"""Writes a graph out as Python: one line a node, on bare torch tensors.

Branches and loops become `if` and `while`. A function that halves `x`, `n` times, comes out as:

    def halve(x, n):
        i, x_1 = 0, x
        while True:
            Less = i < n.tolist()
            if not Less:
                break
            check_deadline()
            truediv = RealDiv(x_1, truediv_y)
            add = int32(i + 1)
            i, x_1 = add, truediv
        return [x_1]
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch

from tfnb._src.core import deadlines, devices, payloads, placer, timing
from tfnb._src.core.devices import Device
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.execution import python_values
from tfnb._src.execution.executable import Executable, NodeLine, report_node
from tfnb._src.execution.pruning import needed_nodes
from tfnb._src.execution.python_values import is_python_scalar
from tfnb._src.execution.source_writer import SourceWriter
from tfnb._src.ops.creation import Const

if TYPE_CHECKING:
    from tfnb._src.execution.graph_function import GraphFunction

# Freeing a tensor smaller than this early is not worth a line.
_ELEMENTS_WORTH_FREEING = 4096
# Python allows 20 nested loops. Deeper ones are left to the kernels of If and While.
_MAX_DEPTH = 16


class _Value(NamedTuple):
    """How the code has a tensor: in a local, as a payload or a Python value, or as a constant."""

    tensor: SymbolicTensor
    local: str | None
    is_python: bool = False
    is_size: bool = False  # a payload that stays in the host's memory, beside a GPU


def generate(function: GraphFunction, home: Device, with_probes: bool) -> Executable:
    writer = _Writer(with_probes)
    name = writer.source.fresh_name(function.name)
    parameters = [writer.new_local(x) for x in function.inputs]
    with writer.source.block(f"def {name}({_locals(parameters)}):"):
        results = writer.write_function(function, parameters, home)
        writer.source.emit(f"return [{', '.join(writer.payload(y, home) for y in results)}]")
    return Executable(name, writer.source.text(), writer.source.globals, writer.node_lines)


class _Writer:
    def __init__(self, with_probes: bool) -> None:
        self.source = SourceWriter(python_values.HELPERS)
        self.with_probes = with_probes
        self.has_one_device = len(devices.all_devices()) == 1
        self.has_one_memory = len({each.torch_device for each in devices.all_devices()}) == 1
        self.node_lines: dict[int, NodeLine] = {}

    def write_function(
        self, function: GraphFunction, inputs: Sequence[_Value], device: Device
    ) -> list[_Value]:
        """Writes the lines of a function where the code now is, and returns its outputs."""
        function = function.optimized().function
        values = {x._serial: value for x, value in zip(function.inputs, inputs, strict=True)}
        given = {x.op for x in function.inputs}
        nodes = [n for n in needed_nodes(function.graph, function.outputs) if n not in given]
        last_use = {x._serial: node for node in nodes for x in node.inputs}
        for tensor in (*function.inputs, *function.outputs):
            last_use.pop(tensor._serial, None)

        for node in nodes:
            if node.definition is Const:
                values[node.outputs[0]._serial] = _Value(node.outputs[0], None)
                continue
            operands = [values[x._serial] for x in node.inputs]
            for result in self.write_node(node, operands, device):
                values[result.tensor._serial] = result
            dead = [values[x._serial] for x in node.inputs if last_use.get(x._serial) is node]
            if large := {each.local: each for each in dead if each.local and _is_large(each)}:
                self.source.emit(f"del {_locals(list(large.values()))}")
        return [values[y._serial] for y in function.outputs]

    def write_node(self, node: Operation, inputs: list[_Value], device: Device) -> list[_Value]:
        if not self.has_one_device or node.requested_device is not devices.ANYWHERE:
            device = placement_of(node, device).device
            if device.type == "GPU" and _is_about_sizes(node, inputs):
                device = device.host_side
        if self.with_probes:
            start = self.source.fresh_name("start")
            clock = self.source.reference(timing.now, "clock")
            where = self.source.reference(device.torch_device, "device")
            self.source.emit(f"{start} = {clock}({where})")
        kind = node.definition.name if self.source.depth < _MAX_DEPTH else None
        if kind == "If":
            results = self.write_if(node, inputs, device)
        elif kind == "While":
            results = self.write_while(node, inputs, device)
        else:
            results = self.write_python(node, inputs) or self.write_kernel(node, inputs, device)
            self.node_lines[len(self.source.lines)] = NodeLine(node, [x.local for x in inputs])
        if self.with_probes:
            probe, traced = (
                self.source.reference(*p) for p in ((report_node, "probe"), (node.origin, "node"))
            )
            seen = ", ".join(self.payload(result, None) for result in results)
            given = ", ".join(
                self.payload(x, None) if x.tensor._dtype._is_differentiable else "None"
                for x in inputs
            )
            self.source.emit(f"{probe}({traced}, [{seen}], {start}, None, [{given}])")
        return results

    def write_kernel(self, node: Operation, inputs: list[_Value], device: Device) -> list[_Value]:
        op, signature, source = node.definition, node.definition.signature, self.source
        declared = signature.flat_inputs(node.attrs, len(inputs))
        destination = None if device.host_side_of else device
        flat = [
            self.python(x) if declared[index].on_host else self.payload(x, destination)
            for index, x in enumerate(inputs)
        ]
        grouped = signature.group(flat, node.attrs)
        arguments = [f"[{', '.join(a)}]" if isinstance(a, list) else a for a in grouped]
        for name in signature.attribute_readers:
            value, default = node.attrs[name], signature.defaults.get(name, signature)
            if type(value) is not type(default) or value != default:
                arguments.append(f"{name}={source.value(value, str(getattr(value, 'name', name)))}")
        if signature.takes_device:
            arguments.append(f"device={source.reference(device.torch_device, 'device')}")
        dtype = node.attrs.get(signature.main_type or "")
        kernel = source.reference(device.kernel_of(op, dtype), op.name)
        results = [self.new_local(y)._replace(is_size=not destination) for y in node.outputs]
        target = _locals(results) if signature.returns_one else f"[{_locals(results)}]"
        source.emit(f"{target + ' = ' if results else ''}{kernel}({', '.join(arguments)})")
        return results

    def write_python(self, node: Operation, inputs: list[_Value]) -> list[_Value] | None:
        """Writes a node on counters or shapes as plain Python, if it is one."""
        if node.definition.name == "Shape":
            expression = f"list({self.payload(inputs[0], None)}.shape)"
        else:
            template = python_values.python_format(node)
            if template is None or not all(map(self.is_at_hand, inputs)):
                return None
            expression = template.format(*map(self.python, inputs))
        results = [self.new_local(y, is_python=True) for y in node.outputs]
        self.source.emit(f"{_locals(results)} = {expression}")
        return results

    def write_if(self, node: Operation, inputs: list[_Value], device: Device) -> list[_Value]:
        results = [self.new_local(y, is_python_scalar(y)) for y in node.outputs]
        for header, branch in ((f"if {self.truth(inputs[0])}:", "then"), ("else:", "else")):
            with self.source.block(header):
                function = node.attrs[f"{branch}_branch"]
                self.assign(results, self.write_function(function, inputs[1:], device))
        return results

    def write_while(self, node: Operation, inputs: list[_Value], device: Device) -> list[_Value]:
        body = node.attrs["body"]
        pairs = zip(body.inputs, node.outputs, strict=True)
        state = [
            _Value(y, self.source.fresh_name(x.op.name), is_python_scalar(y)) for x, y in pairs
        ]
        carried = [i for i, x in enumerate(body.inputs) if body.outputs[i] is not x]
        self.assign(state, inputs)
        with self.source.block("while True:"):
            (goes_on,) = self.write_function(node.attrs["cond"], state, device)
            with self.source.block(f"if not {self.truth(goes_on)}:"):
                self.source.emit("break")
            self.source.emit(f"{self.source.reference(deadlines.check, 'check_deadline')}()")
            results = self.write_function(body, state, device)
            self.assign([state[i] for i in carried], [results[i] for i in carried])
        return state

    def assign(self, targets: Sequence[_Value], values: Sequence[_Value]) -> None:
        pairs = zip(targets, values, strict=True)
        texts = [
            self.python(x) if target.is_python else self.payload(x, None) for target, x in pairs
        ]
        self.source.emit(f"{_locals(targets)} = {', '.join(texts)}" if targets else "pass")

    def new_local(self, tensor: SymbolicTensor, is_python: bool = False) -> _Value:
        return _Value(tensor, self.source.fresh_name(tensor.op.name), is_python)

    def is_at_hand(self, value: _Value) -> bool:
        """Whether its Python value is cheap to get. Reading from a GPU would make it wait."""
        is_scalar = value.tensor._shape._dims == ()
        is_on_host = self.has_one_memory or value.is_size
        return value.is_python or value.local is None or (is_scalar and is_on_host)

    def payload(self, value: _Value, device: Device | None) -> str:
        """An expression for the payload: on `device`, or wherever it is."""
        tensor, source = value.tensor, self.source
        if value.local is None:
            payload = payloads.moved(
                tensor.op.attrs["value"]._value, (device or devices.HOST).torch_device
            )
            return source.reference(payload, tensor.op.name)
        text = value.local
        if value.is_python:
            dtype = source.reference(tensor._dtype._torch, f"torch_{tensor._dtype.name}")
            text = f"{source.reference(torch.tensor, 'tensor')}({text}, dtype={dtype})"
        if device is None or self.has_one_memory or tensor._dtype._torch is None:
            return text
        without_wait = ", non_blocking=True" * (device.torch_device.type == "cuda")
        return f"{text}.to({source.reference(device.torch_device, 'device')}{without_wait})"

    def python(self, value: _Value) -> str:
        """An expression for the value as a Python number or list."""
        if value.local is None:
            return self.source.value(value.tensor.op.attrs["value"]._value.tolist(), "indices")
        return value.local if value.is_python else f"{value.local}.tolist()"

    def truth(self, value: _Value) -> str:
        if value.is_python and value.tensor._shape._dims == ():
            return self.python(value)
        return f"{self.source.reference(payloads.is_true, 'is_true')}({self.payload(value, None)})"


def placement_of(node: Operation, default: Device) -> devices.Placement:
    """Where a node runs, in a function that was called on `default`."""
    if node.requested_device == devices.ANYWHERE:
        scope = devices.Placement(default, devices.ANYWHERE, "the device of its function")
    else:
        scope = devices.choose_device(node.requested_device)
    return placer.place(node.definition, node.inputs, node.attrs, scope)


def _is_about_sizes(node: Operation, inputs: Sequence[_Value]) -> bool:
    """Whether a node measures a tensor, or makes a few integers of what the host has already."""
    if node.type in placer.MEASURING_OPS:
        return True
    is_integral = all(y._dtype.is_integer or y._dtype.is_bool for y in node.outputs)
    is_at_hand = all(
        x.is_python or x.is_size or (x.local is None and not _is_large(x)) for x in inputs
    )
    return node.type in placer.SIZE_ARITHMETIC and is_integral and is_at_hand


def _locals(values: Sequence[_Value]) -> str:
    return ", ".join([value.local or "" for value in values])


def _is_large(value: _Value) -> bool:
    count = value.tensor.shape.num_elements()
    return not value.is_python and (count is None or count >= _ELEMENTS_WORTH_FREEING)
