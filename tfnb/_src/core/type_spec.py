"""Type specs: what is known of a value before it exists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfnb._src.base import dtypes, nest
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import TensorShape, as_shape
from tfnb._src.core.conversion import convert_to_tensor, eager_constant
from tfnb._src.core.devices import HOST
from tfnb._src.core.literals import leaf_types
from tfnb._src.core.tensor import Operand, Tensor


class TypeSpec:
    """Describes a kind of value that is made of tensors, and takes such values apart.

    A subclass gives `value_type`, `_serialize`, `_component_specs`, `_to_components` and
    `_from_components`. Comparing and relaxing specs follow from `_serialize`.
    """

    _describes_composite = True

    @property
    def value_type(self) -> type:
        raise NotImplementedError

    @property
    def _component_specs(self) -> Any:
        raise NotImplementedError

    def _serialize(self) -> tuple[Any, ...]:
        """The arguments that would build this spec again."""
        raise NotImplementedError

    @classmethod
    def _deserialize(cls, fields: Sequence[Any]) -> Any:
        return cls(*fields)

    def _to_components(self, value: Any) -> Any:
        raise NotImplementedError

    def _from_components(self, components: Any) -> Any:
        raise NotImplementedError

    def _paired_with(self, other: Any) -> list[tuple[Any, Any]] | None:
        if type(other) is not type(self):
            return None
        return list(zip(self._serialize(), other._serialize(), strict=True))

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether some value could fit both."""
        is_spec = isinstance(spec_or_value, TypeSpec)
        pairs = self._paired_with(spec_or_value if is_spec else type_spec_from_value(spec_or_value))
        return pairs is not None and all(
            a.is_compatible_with(b) if isinstance(a, (TensorShape, TypeSpec)) else a == b
            for a, b in pairs
        )

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every value that fits this spec fits the other."""
        return self.most_specific_common_supertype([other]) == other

    def most_specific_common_supertype(self, others: Sequence[Any]) -> Any:
        """The narrowest spec that takes in all of these, or None."""
        if any(type(other) is not type(self) for other in others):
            return None
        fields = []
        for own, *rest in zip(*(spec._serialize() for spec in (self, *others)), strict=True):
            if isinstance(own, (TensorShape, TypeSpec)):
                own = own.most_specific_common_supertype(rest)
                if own is None:
                    return None
            elif any(own != field for field in rest):
                return None
            fields.append(own)
        return self._deserialize(fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._serialize() == other._serialize()

    def __hash__(self) -> int:
        return hash(self._serialize())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._serialize()!r}"


class TensorSpec(TypeSpec):
    """The shape and dtype of a tensor.

    >>> spec = tf.TensorSpec([None, 3], tf.float32)
    >>> spec.is_compatible_with(tf.ones([8, 3])), spec.is_compatible_with(tf.ones([3]))
    (True, False)
    """

    _describes_composite = False
    value_type = Tensor

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        self.shape: TensorShape = as_shape(shape)
        self.dtype: DType = dtypes.as_dtype(dtype)
        self.name = name

    @classmethod
    def from_spec(cls, spec: Any, name: str | None = None) -> TensorSpec:
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` must be a tf.Tensor, not {type(tensor).__name__}.")
        node = getattr(tensor, "op", None)
        return cls(tensor.shape, tensor.dtype, name or (node and node.name))

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self.name

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        other = spec_or_tensor
        if not (hasattr(other, "dtype") and hasattr(other, "shape")):
            return False
        return self.dtype.is_compatible_with(other.dtype) and self.shape.is_compatible_with(
            other.shape
        )

    def is_subtype_of(self, other: Any) -> bool:
        return (
            type(other) is type(self)
            and self.dtype is other.dtype
            and (not self.name or not other.name or self.name == other.name)
            and self.shape.is_subtype_of(other.shape)
        )

    def most_specific_common_supertype(self, others: Sequence[Any]) -> TensorSpec | None:
        if any(type(other) is not type(self) or other.dtype is not self.dtype for other in others):
            return None
        shape = self.shape.most_specific_common_supertype(other.shape for other in others)
        same_name = all(other.name == self.name for other in others)
        return type(self)(shape, self.dtype, self.name if same_name else None)

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


def _holds_tensors(value: Any) -> bool:
    return any(issubclass(cls, Operand) for cls in leaf_types(value))


def type_spec_from_value(value: Any) -> Any:
    """The spec that describes a value.

    >>> tf.type_spec_from_value([[1, 2]])
    TensorSpec(shape=(1, 2), dtype=tf.int32, name=None)
    """
    if isinstance(value, nest.CompositeTensor) or hasattr(value, "_type_spec"):
        return value._type_spec
    if not isinstance(value, Tensor):
        try:
            value = (
                convert_to_tensor(value)
                if _holds_tensors(value)
                else eager_constant(value, None, HOST)
            )
        except ValueError:
            raise TypeError(f"Cannot build a TypeSpec for {value!r}.") from None
    return TensorSpec(value.shape, value.dtype)
