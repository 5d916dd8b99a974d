"""Reads an op's inputs, attributes and outputs off the annotations of its kernel.

| annotation | meaning |
| --- | --- |
| `x: T` | a tensor whose dtype is the type attribute "T" |
| `x: Bool` | a tensor of one fixed dtype |
| `x: Host[Tidx]` | a tensor that the kernel gets as a Python number or list |
| `x: list[T]` | N tensors of one dtype |
| `x: Tin` | any number of tensors of any dtypes, which the attribute "Tin" lists |
| `*, axis: int = 0` | an attribute |
| `*, T: DType` | a type attribute that the kernel wants to be told |
| `*, device: torch.device` | not an attribute: where a kernel must put what it creates |
"""

from __future__ import annotations

import enum
import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import torch

from tfnb._src.base import dtypes, shapes
from tfnb._src.base.dtypes import DType

T = Annotated[torch.Tensor, "T"]
Tidx = Annotated[torch.Tensor, "Tidx"]
Tindices = Annotated[torch.Tensor, "Tindices"]
Dtype = Annotated[torch.Tensor, "dtype"]
OutType = Annotated[torch.Tensor, "out_type"]
Bool = Annotated[torch.Tensor, dtypes.bool_]
Int32 = Annotated[torch.Tensor, dtypes.int32]
Int64 = Annotated[torch.Tensor, dtypes.int64]
String = Annotated[Any, dtypes.string]
Resource = Annotated[Any, dtypes.resource]
Variant = Annotated[Any, dtypes.variant]
Tin = Annotated[list[Any], "Tin"]
Tout = Annotated[list[Any], "Tout"]
MixedT = Annotated[list[Any], "T"]
Function = Annotated[Any, "function"]  # an attribute that holds one graph function, or a tuple

_Element = TypeVar("_Element")


class Host(Any, Generic[_Element]):
    """Marks an input that kernels want in Python. Reading a tensor there would stall a GPU."""


class Effect(enum.IntEnum):
    """What an op does besides computing its outputs from its inputs."""

    NONE = 0
    READS_STATE = 1  # may give another answer next time, but can be skipped if nobody needs it
    WRITES_STATE = 2  # must run, and in program order


@dataclass(slots=True)
class Argument:
    """An input or an output."""

    name: str
    dtype: DType | None = None
    type_attr: str | None = None
    is_list: bool = False
    is_mixed: bool = False  # a list whose type attribute holds a dtype for each tensor
    on_host: bool = False
    # Eager ops take an axis or a shape as Python ints, and never make a tensor of it.
    is_index: bool = False
    accepted: frozenset[DType] = dtypes.ANY


def _argument(name: str, annotation: Any) -> Argument:
    origin, parameters = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Host or origin is list:
        argument = _argument(name, parameters[0])
        argument.on_host |= origin is Host
        argument.is_list |= origin is list
        return argument
    if origin is not Annotated:
        raise TypeError(f"{name!r} needs an annotation such as T or Bool, not {annotation!r}.")
    base, label = parameters
    if isinstance(label, DType):
        return Argument(name, dtype=label)
    is_mixed = typing.get_origin(base) is list
    return Argument(name, type_attr=label, is_list=is_mixed, is_mixed=is_mixed)


def _as_tuple(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


_ATTRIBUTE_READERS: dict[Any, Callable[[Any], Any]] = {
    DType: dtypes.as_dtype,
    tuple[DType, ...]: lambda types: tuple(map(dtypes.as_dtype, types)),
    shapes.TensorShape: shapes.as_shape,
    tuple[shapes.TensorShape, ...]: lambda each: tuple(map(shapes.as_shape, each)),
    str: lambda text: text.decode() if isinstance(text, bytes) else text,
}


class Signature:
    """The inputs, attributes and outputs of an op."""

    def __init__(
        self,
        kernel: Callable[..., Any],
        allowed: Mapping[str, frozenset[DType]],
        output_names: Sequence[str],
    ) -> None:
        self.allowed = dict(allowed)
        self.inputs: list[Argument] = []
        self.attribute_readers: dict[str, Callable[[Any], Any]] = {}
        self.defaults: dict[str, Any] = {}
        self.function_attrs: list[str] = []
        self.takes_device = False

        declared = inspect.signature(kernel, eval_str=True)
        for name, parameter in declared.parameters.items():
            if parameter.kind is not parameter.KEYWORD_ONLY:
                self.inputs.append(_argument(name, parameter.annotation))
            elif name == "device":
                self.takes_device = True
            else:
                self._add_attribute(name, parameter)

        returned = declared.return_annotation
        several = typing.get_origin(returned) is tuple
        results = typing.get_args(returned) if several else [] if returned is None else [returned]
        names = output_names if results else []
        self.outputs = [_argument(*pair) for pair in zip(names, results, strict=True)]
        self.returns_one = len(self.outputs) == 1 and not self.outputs[0].is_list
        self.has_lists = any(argument.is_list for argument in self.inputs)

        output_attrs = {argument.type_attr for argument in self.outputs}
        for argument in self.inputs:
            fixed = argument.dtype and frozenset([argument.dtype])
            argument.accepted = fixed or self.allowed.get(argument.type_attr or "", dtypes.ANY)
            if argument.on_host and argument.type_attr not in output_attrs:
                argument.is_index = argument.accepted <= dtypes.INTEGER
        self.reads_tensors = any(a.on_host and not a.is_index for a in self.inputs)
        self.operand_count = self._count_operands()
        # The type attribute that picks the kernel.
        typed = (a for a in self.inputs + self.outputs if not a.is_index and not a.is_mixed)
        candidates = [argument.type_attr for argument in typed if argument.type_attr]
        self.main_type = "T" if "T" in candidates else next(iter(candidates), None)

    def _count_operands(self) -> int | None:
        """How many tensors come first, if all after them are axes or shapes and none is a list."""
        count = sum(not argument.is_index for argument in self.inputs)
        has_lists = any(argument.is_list for argument in self.inputs + self.outputs)
        return None if has_lists or any(a.on_host for a in self.inputs[:count]) else count

    def _add_attribute(self, name: str, parameter: inspect.Parameter) -> None:
        self.attribute_readers[name] = _ATTRIBUTE_READERS.get(parameter.annotation, _as_tuple)
        if parameter.default is not parameter.empty:
            self.defaults[name] = parameter.default
        if parameter.annotation == Function:
            self.function_attrs.append(name)

    def group(self, flat: Sequence[Any], attrs: Mapping[str, Any]) -> Sequence[Any]:
        """One item for each input, where dispatch and graphs have one for each tensor."""
        if not self.has_lists:
            return flat
        grouped, position = [], 0
        for argument in self.inputs:
            if argument.is_list:
                count = len(attrs[argument.type_attr or ""]) if argument.is_mixed else attrs["N"]
                grouped.append(list(flat[position : position + count]))
            else:
                count = 1
                grouped.append(flat[position])
            position += count
        return grouped

    def flat_inputs(self, attrs: Mapping[str, Any], count: int) -> Sequence[Argument]:
        """The input that each of `count` tensors belongs to."""
        if not self.has_lists:
            return self.inputs
        groups = zip(self.inputs, self.group(range(count), attrs), strict=True)
        return [a for a, group in groups for _ in (group if a.is_list else [group])]

    def output_dtypes(self, attrs: Mapping[str, Any], count: int) -> Sequence[DType]:
        """The dtypes of `count` outputs. An op has plain outputs, or else one list."""
        types: list[Any] = []
        for output in self.outputs:
            types.append(output.dtype or attrs[output.type_attr or ""])
        if types and self.outputs[0].is_list:
            return types[0] if self.outputs[0].is_mixed else types * count
        return types

    def as_outputs(self, result: Any) -> Sequence[Any]:
        """What a kernel or a shape rule returned, as one item an output."""
        return (result,) if self.returns_one else result or ()

    def as_result(self, outputs: Sequence[Any]) -> Any:
        """What calling the op returns: a tensor, a list of them, or None."""
        return outputs[0] if self.returns_one else list(outputs) if self.outputs else None
