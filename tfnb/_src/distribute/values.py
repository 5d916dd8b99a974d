"""Values that have one part on each replica, and how nests of them are split and joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import nest
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.graph import Operation
from tfnb._src.core.tensor import Operand, Tensor
from tfnb._src.core.type_spec import TensorSpec, TypeSpec, type_spec_from_value
from tfnb._src.distribute.position import current_index


class DistributedValues:
    """One value for each replica of this process. `strategy.run` gives each replica its own.

    >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
    >>> isinstance(strategy.run(lambda: tf.ones(1)), tf.distribute.DistributedValues)
    True
    """

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = tuple(values)

    @property
    def values(self) -> tuple[Any, ...]:
        return self._values

    def _text(self, render: Callable[[Any], str]) -> str:
        rows = ",\n".join(f"  {i}: {render(value)}" for i, value in enumerate(self._values))
        return f"{type(self).__name__}:{{\n{rows}\n}}"

    def __repr__(self) -> str:
        return self._text(repr)

    def __str__(self) -> str:
        return self._text(str)


class PerReplica(DistributedValues, nest.CompositeTensor):
    """Values that may differ between the replicas."""

    @property
    def _type_spec(self) -> PerReplicaSpec:
        return PerReplicaSpec(*map(_spec_of, self._values))

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        index = current_index()
        if index is None:
            raise ValueError(
                "A PerReplica has a value on each replica, so it is not one tensor. Pass it to "
                "strategy.run, or join it with strategy.reduce, strategy.gather or "
                "strategy.experimental_local_results."
            )
        return convert_to_tensor(self._values[index], dtype)


def _spec_of(value: Any) -> Any:
    if isinstance(value, Operand):
        return TensorSpec(value.shape, value.dtype)  # type: ignore[attr-defined]
    return type_spec_from_value(value)


class PerReplicaSpec(TypeSpec):
    """The type of a PerReplica: a spec for each replica."""

    value_type: Any = PerReplica

    def __init__(self, *value_specs: Any) -> None:
        self._value_specs = value_specs

    def _serialize(self) -> tuple[Any, ...]:
        return self._value_specs

    def _paired_with(self, other: Any) -> list[tuple[Any, Any]] | None:
        return super()._paired_with(other) if self._is_as_long_as(other) else None

    def most_specific_common_supertype(self, others: Sequence[Any]) -> Any:
        is_alike = all(map(self._is_as_long_as, others))
        return super().most_specific_common_supertype(others) if is_alike else None

    def _is_as_long_as(self, other: Any) -> bool:
        return len(getattr(other, "_value_specs", ())) == len(self._value_specs)

    @property
    def _component_specs(self) -> tuple[Any, ...]:
        return self._value_specs

    def _to_components(self, value: DistributedValues) -> tuple[Any, ...]:
        return value._values

    def _from_components(self, components: Any) -> PerReplica:
        return self.value_type(components)


class Mirrored(DistributedValues, nest.CompositeTensor, Operand):
    """Copies of one value. It can stand wherever that value can."""

    @property
    def _type_spec(self) -> MirroredSpec:
        return MirroredSpec(*map(_spec_of, self._values))

    def _nearest(self) -> Any:
        return self._values[current_index() or 0]

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return convert_to_tensor(self._nearest(), dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._nearest().__array__(dtype, copy)

    def __bool__(self) -> bool:
        return bool(self._nearest())

    def __int__(self) -> int:
        return int(self._nearest())

    def __float__(self) -> float:
        return float(self._nearest())

    def __getattr__(self, name: str) -> Any:
        # A method that changes a variable would reach only one of the copies.
        if name.startswith(("_", "assign", "scatter")) and name != "_dtype":
            raise AttributeError(name)
        return getattr(self._nearest(), name)


class MirroredSpec(PerReplicaSpec):
    """The type of a Mirrored."""

    value_type = Mirrored


def container_of(value: Any) -> Any:
    """The distributed variable that `value` is a copy in, or else `value`."""
    reference = getattr(value, "_distributed_container", None)
    container = None if reference is None else reference()
    return value if container is None else container


def regroup(values: Sequence[Any], wrap: type = PerReplica, always: bool = False) -> Any:
    """One nest from a nest for each replica. Unless `always`, what they share stays as it is."""
    first = values[0]
    if len(values) == 1 or (not always and all(value is first for value in values)):
        return first
    children = [nest.children(value) for value in values]
    if children[0] is None and not any(children):
        if isinstance(first, Operation):
            return first  # not a value, and a function runs the others in any case
        container = container_of(first)
        if container is not first and list(map(id, container.values)) == list(map(id, values)):
            return container
        return wrap(values)
    for index, value in enumerate(values):
        if _layout(value) != _layout(first):
            raise ValueError(
                f"The replicas must give nests of one structure, but replica 0 has {first!r:.200} "
                f"where replica {index} has {value!r:.200}."
            )
    columns = zip(*children, strict=True)
    return nest.with_children(first, [regroup(column, wrap, always) for column in columns])


def _layout(value: Any) -> list[Any] | None:
    return list(nest.child_keys(value)) if nest.is_nested(value) else None


def select(structure: Any, index: int, count: int, kinds: Any = (PerReplica, Mirrored)) -> Any:
    """One of `count` replicas' view of a nest. A container with nothing to pick is not rebuilt."""
    if isinstance(structure, kinds):
        return parts_of(structure, count)[index]
    items = nest.children(structure)
    if items is None:
        return structure
    picked = [select(item, index, count, kinds) for item in items]
    is_same = all(new is old for new, old in zip(picked, items, strict=True))
    return structure if is_same else nest.with_children(structure, picked)


def parts_of(value: DistributedValues, count: int) -> tuple[Any, ...]:
    if len(value._values) != count:
        raise ValueError(
            f"This {type(value).__name__} has {len(value._values)} values, but the strategy has "
            f"{count} replicas here. Was it made by another strategy?"
        )
    return value._values
