"""Gradient rules. The parameters of a rule say what a tape must keep for it.

| parameter | value |
| --- | --- |
| `upstream` (first) | the gradient of the output, or a list with zeros for unused outputs |
| `raw_upstream` (first) | the same, but it may hold IndexedSlices, and None in place of zeros |
| `needs` | for each input tensor, whether anyone wants its gradient |
| the name of an input | that input. An axis or a shape may be Python ints or a tensor |
| that name and `_shape` | only its shape: a list of ints if that is known, or else a tensor |
| `output`, `output_shape` | the output, or a list of them; its shape |
| the name of an attribute | that attribute |
| `attrs` | a dict of all the attributes that the kernel takes, to hand on to another op |

A rule returns a gradient for each input, in order. It may leave trailing Nones out.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core import hooks
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.signature import Signature
from tfnb._src.core.tensor import EagerTensor, Tensor

Needs = Sequence[bool]
Shape = Any  # a list of ints, or an int32 vector
Reader = Callable[[Sequence[Any], dict[str, Any], Sequence[Any]], Any]
Keep = Callable[[Sequence[Any], dict[str, Any], Sequence[Any], Sequence[Any]], dict[str, Any]]


class DeferredShape:
    """The shape of a symbolic tensor with unknown sizes. It becomes a node only if it is used."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def resolve(self) -> Tensor:
        return hooks.shape_node(self.tensor)


def kept_shape(tensor: Any) -> Any:
    """The least that must be kept to know a tensor's shape later. A handle has its variable's."""
    if type(tensor) is EagerTensor and not tensor._dtype._is_handle:
        return list(tensor._value.shape)
    if type(tensor) is list:
        return [kept_shape(item) for item in tensor]
    if tensor._dtype is dtypes.variant:
        return []
    shape = tensor._held_shape if tensor._dtype is dtypes.resource else tensor.shape
    if shape.is_fully_defined():
        return list(shape)
    if not executing_eagerly():
        return DeferredShape(tensor)
    return list(tensor._value.shape) if type(tensor) is EagerTensor else hooks.shape_node(tensor)


def map_kept(function: Callable[[Any], Any], kept: Any) -> Any:
    """What a rule kept, with `function` applied to each tensor and deferred shape."""
    if type(kept) is dict:
        return {name: map_kept(function, value) for name, value in kept.items()}
    if type(kept) is list:
        return [item if type(item) is int else map_kept(function, item) for item in kept]
    return function(kept) if isinstance(kept, (Tensor, DeferredShape)) else kept


class GradientRule:
    """A function from the gradient of an op's outputs to those of its inputs.

    `keep(inputs, attrs, outputs, tracked)` gives the rule's arguments, for a rule whose needs
    depend on its attributes. Otherwise they are read off its parameters.
    """

    def __init__(
        self, function: Callable[..., Any], signature: Signature, keep: Keep | None = None
    ) -> None:
        first, *names = inspect.signature(function).parameters
        self.function = function
        self.names = names
        self.takes_raw_upstream = first == "raw_upstream"
        self.takes_needs = "needs" in names
        self.reads_outputs = keep is not None or "output" in names
        self._signature = signature
        self.readers = [(n, _reader(n, signature)) for n in names if n != "needs" and not keep]
        self.call = _caller(function, names)
        if keep is not None:
            self.keep = keep  # type: ignore[method-assign, assignment]

    def keep(
        self, inputs: Sequence[Any], attrs: dict[str, Any], outputs: Sequence[Any], tracked: Any
    ) -> dict[str, Any]:
        """The rule's arguments. `tracked` is true for each input whose gradient may be wanted."""
        if self._signature.has_lists:
            inputs = self._signature.group(inputs, attrs)
        kept = {}
        for name, read in self.readers:
            kept[name] = read(inputs, attrs, outputs)
        return kept

    def apply(self, upstream: Sequence[Any], needs: Needs, kept: dict[str, Any]) -> Sequence[Any]:
        """A gradient or None for each input tensor, up to the last that has one."""
        signature = self._signature
        given = upstream[0] if signature.returns_one else list(upstream)
        if self.takes_needs:
            result = self.function(given, needs=needs, **kept)
        else:
            result = self.function(given, **kept)
        if type(result) is EagerTensor or not isinstance(result, (tuple, list)):
            return (result,)
        if not signature.has_lists:
            return result
        if isinstance(result, list) and signature.inputs[0].is_list:
            return result
        return [g for item in result for g in (item if isinstance(item, list) else [item])]

    @property
    def source(self) -> str:
        """The rule as it is written, for people to read."""
        function = inspect.unwrap(getattr(self.function, "shown_as", self.function))
        try:
            return inspect.cleandoc("\n" + inspect.getsource(function))
        except (OSError, TypeError):
            return repr(function)


class PerInputRule(GradientRule):
    """A function for each input of an op with one output, or None for an input with no gradient.

    The gradient of one factor reads only the other, so with these a tape keeps less. Their
    arguments are passed by position, attributes too.
    """

    def __init__(
        self, functions: Sequence[Callable[..., Any] | None], signature: Signature
    ) -> None:
        self.parts = [(i, GradientRule(f, signature)) for i, f in enumerate(functions) if f]
        self.takes_raw_upstream = False
        self.reads_outputs = any(part.reads_outputs for _, part in self.parts)

    def keep(
        self, inputs: Sequence[Any], attrs: dict[str, Any], outputs: Sequence[Any], tracked: Any
    ) -> dict[str, Any]:
        kept = {}
        for index, part in self.parts:
            if tracked[index]:
                for name, read in part.readers:
                    kept[name] = read(inputs, attrs, outputs)
        return kept

    def apply(self, upstream: Sequence[Any], needs: Needs, kept: dict[str, Any]) -> list[Any]:
        gradients: list[Any] = [None] * len(needs)
        for index, part in self.parts:
            if needs[index]:
                gradients[index] = part.call(upstream[0], kept)
        return gradients

    @property
    def source(self) -> str:
        return "\n".join(dict.fromkeys(part.source for _, part in self.parts))


def _caller(function: Callable[..., Any], names: Sequence[str]) -> Callable[[Any, Any], Any]:
    """Calls a rule with what was kept for it, by position. Most rules keep one thing or none."""
    if len(names) > 1:
        return lambda upstream, kept: function(upstream, *map(kept.get, names))
    if names:
        name = names[0]
        return lambda upstream, kept: function(upstream, kept[name])
    return lambda upstream, kept: function(upstream)


def _reader(name: str, signature: Signature) -> Reader:
    positions = {argument.name: index for index, argument in enumerate(signature.inputs)}
    if name in positions:
        index = positions[name]
        return lambda inputs, attrs, outputs: inputs[index]
    if name == "output":
        if signature.returns_one:
            return lambda inputs, attrs, outputs: outputs[0]
        return lambda inputs, attrs, outputs: list(outputs)
    if name in signature.attribute_readers:
        default = signature.defaults.get(name)
        return lambda inputs, attrs, outputs: attrs.get(name, default)
    if name == "attrs":
        defaults = {each: signature.defaults.get(each) for each in signature.attribute_readers}
        return lambda inputs, attrs, outputs: {k: attrs.get(k, v) for k, v in defaults.items()}
    whole = name.removesuffix("_shape")
    if whole != name and (whole in positions or whole == "output"):
        read = _reader(whole, signature)
        return lambda inputs, attrs, outputs: kept_shape(read(inputs, attrs, outputs))
    for index, argument in enumerate(signature.inputs):
        # The fast path of dispatch does not spell out type attributes.
        if argument.type_attr == name and not argument.is_list:
            return lambda inputs, attrs, outputs: inputs[index]._dtype
    if name == "N" or name in signature.allowed:
        return lambda inputs, attrs, outputs: attrs[name]
    raise TypeError(f"A gradient rule asks for {name!r}, which its op does not have.")
