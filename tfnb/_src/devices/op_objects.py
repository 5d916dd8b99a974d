"""An op as an object: built step by step, looked at, run, and used again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfnb._src.base import dtypes, errors, nest, protos
from tfnb._src.core import context, devices, placer, scopes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.signature import Argument
from tfnb._src.core.tensor import Tensor
from tfnb._src.devices.api_defs import find_op
from tfnb._src.graphdef import attributes


class Op:
    """One call of a primitive. A custom device is handed these.

    >>> op = tf.runtime.Op("MatMul", device="/CPU:0")
    >>> op.set_attr("transpose_b", True)
    >>> op.add_input([[1.0, 2.0]])
    >>> op.add_input([[3.0, 4.0]])
    >>> op.execute()[0].numpy()
    array([[11.]], dtype=float32)
    """

    def __init__(self, type: str, device: str | None = None) -> None:
        self.reset(type, device)

    def reset(self, type: str | None = None, device: str | None = None) -> None:
        """Drops the inputs and the attributes, so that this can be another call."""
        definition = self._definition if type is None else find_op(type)
        self.set_device(device)
        self._definition: OpDef = definition
        self._groups: list[Any] = []  # a tensor or a list of them, for each input so far
        self._attrs: dict[str, Any] = {}

    @classmethod
    def _bound(cls, definition: OpDef, inputs: Sequence[Any], attrs: dict[str, Any]) -> Op:
        # Not by name: the op may have been declared again since, or carry another gradient.
        op = cls.__new__(cls)
        op._definition, op._device = definition, None
        op._attrs = dict(attrs)
        op._groups = list(definition.signature.group(list(inputs), attrs))
        return op

    @property
    def type(self) -> str:
        return self._definition.name

    @property
    def device(self) -> str | None:
        return self._device

    @property
    def inputs(self) -> list[Tensor]:
        """The input tensors, with those of a list one after another."""
        return [x for group in self._groups for x in (group if type(group) is list else [group])]

    @property
    def attrs(self) -> dict[str, Any]:
        """The attributes that were set, and those that the inputs imply."""
        return {name: value for name, value in self._attrs.items() if not name.startswith("_")}

    def set_device(self, name: str | None) -> None:
        """Says where the op is to run. With None, the scope around `execute` decides."""
        scopes.device(name)  # refuses a malformed name now
        self._device: str | None = name

    def set_attr(self, name: str, value: Any) -> None:
        signature = self._definition.signature
        if name in signature.attribute_readers:
            self._attrs[name] = signature.attribute_readers[name](value)
        elif name in signature.allowed:
            self._attrs[name] = dtypes.as_dtype(value)
        elif name in attributes.kinds_of(self._definition):  # a length, or the dtypes of a list
            is_types = isinstance(value, (list, tuple))
            self._attrs[name] = tuple(map(dtypes.as_dtype, value)) if is_types else value
        else:
            raise errors.invalid_argument(f"{self.type} has no attribute named {name!r}.")

    def add_attrs(self, other: Op) -> None:
        """Copies the attributes of another op. One that is set here already stays as it is."""
        for name, value in other._attrs.items():
            if name not in self._attrs:
                self.set_attr(name, value)

    def serialize_attrs(self) -> bytes:
        """The type and the attributes, as a NameAttrList message."""
        message, kinds = protos.NameAttrList(name=self.type), attributes.kinds_of(self._definition)
        for name, value in self.attrs.items():
            if name not in kinds:
                raise errors.invalid_argument(f"{name!r} of {self.type} is a Python object.")
            if name in self._definition.signature.function_attrs:
                value = nest.map_structure(lambda function: function.name, value)
            attributes.write(message.attr[name], kinds[name], value)
        return message.SerializeToString()

    def add_input(self, value: Any) -> None:
        argument = self._next_input(is_list=False)
        self._groups.append(self._converted(argument, value))

    def add_input_list(self, values: Sequence[Any]) -> None:
        argument = self._next_input(is_list=True)
        if argument.is_mixed:
            tensors = [convert_to_tensor(value) for value in values]
            self._imply(argument.type_attr or "", tuple(x._dtype for x in tensors))
        else:
            self._imply("N", len(values))
            tensors = [self._converted(argument, value) for value in values]
        self._groups.append(tensors)

    def _next_input(self, is_list: bool) -> Argument:
        declared = self._definition.signature.inputs
        if len(self._groups) == len(declared):
            raise errors.invalid_argument(f"{self.type} has only {len(declared)} inputs.")
        argument = declared[len(self._groups)]
        if argument.is_list != is_list:
            method = "add_input_list" if argument.is_list else "add_input"
            raise errors.invalid_argument(f"{argument.name!r} of {self.type} needs `{method}`.")
        return argument

    def _converted(self, argument: Argument, value: Any) -> Tensor:
        hint = argument.dtype or self._attrs.get(argument.type_attr or "")
        tensor = convert_to_tensor(value, dtype_hint=hint)
        if argument.type_attr is not None:
            self._imply(argument.type_attr, tensor._dtype)
        return tensor

    def _imply(self, name: str, value: Any) -> None:
        if self._attrs.setdefault(name, value) != value:
            raise errors.invalid_argument(
                f"{name!r} of {self.type} is {self._attrs[name]!r}, but this input has {value!r}."
            )

    def number_attr(self, input_name: str) -> str | None:
        """The attribute that holds the length of a list input, or None for any other input.

        >>> tf.runtime.Op("ConcatV2").number_attr("values")
        'N'
        """
        for argument in self._definition.signature.inputs:
            if argument.name == input_name:
                return _number_attr(argument)
        raise errors.invalid_argument(f"{self.type} has no input named {input_name!r}.")

    def can_run_on(self, device_type: str) -> bool:
        """Whether devices of a type have a kernel for this op, with the attributes so far."""
        gpu = devices.Device("GPU", 0, devices.HOST.torch_device)  # kernels exist even with no GPU
        of_type = (each for each in (*devices.all_devices(), gpu) if each.type == device_type)
        device = next(of_type, None)
        return device is not None and not placer.why_not_on(device, self._definition, self._attrs)

    def execute(self) -> list[Tensor]:
        """Runs the op, as any other is run: tapes see it, and in a trace it becomes a node."""
        return self.execute_on(self._device, self.inputs)

    def execute_on(self, device: str | None, inputs: Sequence[Any]) -> list[Tensor]:
        """Runs the same op with the same attributes, on other inputs and another device."""
        signature = self._definition.signature
        if len(self._groups) < len(signature.inputs):
            missing = signature.inputs[len(self._groups)].name
            raise errors.invalid_argument(f"{self.type} still needs its input {missing!r}.")
        if len(inputs) != len(self.inputs):
            raise errors.invalid_argument(
                f"This {self.type} takes {len(self.inputs)} tensors, not {len(inputs)}."
            )
        given = {k: v for k, v in self._attrs.items() if k in signature.attribute_readers}
        unchanged = context.requesting(context.local.state.requested_device)
        with unchanged if device is None else scopes.device(device):
            result = self._definition(*signature.group(list(inputs), self._attrs), **given)
        return list(signature.as_outputs(result)) if signature.outputs else []

    def __repr__(self) -> str:
        return f"<Op {self.type} with {len(self.inputs)} inputs>"


def _number_attr(argument: Argument) -> str | None:
    return "N" if argument.is_list and not argument.is_mixed else None
