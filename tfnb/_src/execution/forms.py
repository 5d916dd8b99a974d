"""The forms in which generated code holds a tensor, and the expressions that convert them."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import NamedTuple

import torch

from tfnb._src.core import devices, payloads
from tfnb._src.core.devices import Device
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.execution.source_writer import SourceWriter


class Form(enum.Enum):
    PAYLOAD = enum.auto()
    PYTHON = enum.auto()  # see python_values.py
    ARRAY = enum.auto()  # see small_arrays.py


class Value(NamedTuple):
    """How the code has a tensor: in a local of some form, or else as a constant."""

    tensor: SymbolicTensor
    local: str | None
    form: Form = Form.PAYLOAD
    is_size: bool = False  # a payload that stays in the host's memory, beside a GPU


def locals_of(values: Sequence[Value]) -> str:
    return ", ".join([value.local or "" for value in values])


class Expressions:
    """Gives the text for a value in whichever form is wanted."""

    def __init__(self, source: SourceWriter) -> None:
        self.source = source
        self.has_one_memory = len({each.torch_device for each in devices.all_devices()}) == 1
        self.has_made_arrays = False

    def in_form(self, value: Value, form: Form) -> str:
        if form is Form.PAYLOAD:
            return self.payload(value)
        return self.python(value) if form is Form.PYTHON else self.array(value)

    def payload(self, value: Value, device: Device | None = None) -> str:
        """The payload: on `device`, or wherever it is."""
        tensor, source = value.tensor, self.source
        if value.local is None:
            payload = payloads.moved(
                tensor.op.attrs["value"]._value, (device or devices.HOST).torch_device
            )
            return source.reference(payload, tensor.op.name)
        text = value.local
        if value.form is Form.ARRAY:  # NumPy makes a scalar of a result without axes
            array = text if tensor._shape._dims else f"asarray({text})"
            text = f"{source.reference(torch.from_numpy, 'from_numpy')}({array})"
        elif value.form is Form.PYTHON:
            dtype = source.reference(tensor._dtype._torch, f"torch_{tensor._dtype.name}")
            text = f"{source.reference(torch.tensor, 'tensor')}({text}, dtype={dtype})"
        if device is None or self.has_one_memory or tensor._dtype._torch is None:
            return text
        destination = source.reference(device.torch_device, "device")
        return f"{source.reference(payloads.moved, 'moved')}({text}, {destination})"

    def python(self, value: Value) -> str:
        """A Python number or list."""
        if value.local is None:
            return self.source.value(value.tensor.op.attrs["value"]._value.tolist(), "indices")
        return value.local if value.form is Form.PYTHON else f"{value.local}.tolist()"

    def array(self, value: Value) -> str:
        """A NumPy array over the same memory."""
        self.has_made_arrays = True
        if value.local is None:
            node = value.tensor.op
            return self.source.reference(payloads.as_numpy(node.attrs["value"]._value), node.name)
        return value.local if value.form is Form.ARRAY else f"{value.local}.numpy()"

    def truth(self, value: Value) -> str:
        if value.form is Form.PYTHON and value.tensor._shape._dims == ():
            return self.python(value)
        return f"{self.source.reference(payloads.is_true, 'is_true')}({self.payload(value)})"

    def is_at_hand(self, value: Value) -> bool:
        """Whether its Python value is cheap to get. Reading from a GPU would make it wait."""
        is_scalar = value.tensor._shape._dims == ()
        is_on_host = self.has_one_memory or value.is_size
        return value.form is Form.PYTHON or value.local is None or (is_scalar and is_on_host)
