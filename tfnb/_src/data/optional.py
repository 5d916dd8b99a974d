"""tf.experimental.Optional: a value that may be missing, even where Python cannot tell."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes, nest
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.tensor import Tensor
from tfnb._src.data import ops, structure


def element_from(op: OpDef, handle: Tensor, spec: Any, name: str | None = None) -> Any:
    """Calls an op that gives the parts of an element."""
    return structure.packed(spec, op(handle, name=name, **attributes_of(spec)))


def attributes_of(spec: Any) -> dict[str, Any]:
    parts = structure.flat_specs(spec)
    return {"output_types": [x.dtype for x in parts], "output_shapes": [x.shape for x in parts]}


class Optional(nest.CompositeTensor):
    """An element, or nothing.

    >>> maybe = tf.experimental.Optional.from_value(42)
    >>> bool(maybe.has_value()), int(maybe.get_value())
    (True, 42)
    """

    def __init__(self, handle: Tensor, element_spec: Any) -> None:
        self._handle = handle
        self._element_spec = element_spec  # Keras assigns to it

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        """An optional with no value."""
        return Optional(ops.OptionalNone(), element_spec)

    @staticmethod
    def from_value(value: Any) -> Optional:
        """An optional that holds a tensor or a nest of them."""
        value = structure.normalized(value)
        handle = ops.OptionalFromValue(structure.tensors_in(value))
        return Optional(handle, structure.spec_of(value))

    @property
    def element_spec(self) -> Any:
        return self._element_spec

    def has_value(self, name: str | None = None) -> Tensor:
        """Whether there is a value, as a scalar tensor."""
        return ops.OptionalHasValue(self._handle, name=name)

    def get_value(self, name: str | None = None) -> Any:
        """The value. If there is none, it raises InvalidArgumentError."""
        return element_from(ops.OptionalGetValue, self._handle, self._element_spec, name)

    @property
    def _type_spec(self) -> OptionalSpec:
        return OptionalSpec(self._element_spec)


class OptionalSpec(structure.HandleSpec):
    """The type of an Optional."""

    value_type = Optional
    _handle_dtype = dtypes.variant

    def _from_components(self, components: Any) -> Optional:
        return Optional(components, self._element_spec)
