"""The base classes of an extension type and of its spec."""

import functools
import inspect
import operator
import typing
from collections.abc import Sequence
from typing import Any, ClassVar

from tfnb._src.base import nest
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TypeSpec, type_spec_from_value
from tfnb._src.library.extension_types.fields import converted
from tfnb._src.library.math import reduce_all

_EMPTY = inspect.Parameter.empty


def _holds_values(leaf: Any) -> bool:
    return isinstance(leaf, (Tensor, nest.CompositeTensor))


class _Record:
    """Has typed fields, which the constructor sets and nothing changes afterwards."""

    _in_spec: ClassVar[bool]

    @classmethod
    def _fields(cls) -> dict[str, Any]:
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        construct = vars(cls).get("__init__")
        if construct is None:
            return

        @functools.wraps(construct)
        def checked(self: "_Record", *args: Any, **kwargs: Any) -> None:
            is_outermost = "_is_open" not in vars(self)
            vars(self)["_is_open"] = True
            construct(self, *args, **kwargs)
            if is_outermost:
                del vars(self)["_is_open"]
                self._close()

        cls.__init__ = checked  # type: ignore[method-assign]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        owner = type(self).value_type if self._in_spec else type(self)  # type: ignore[attr-defined]
        names = [inspect.Parameter(name, kind, default=None) for name in self._fields()]
        given = inspect.Signature(names).bind(*args, **kwargs).arguments
        for name in self._fields():
            value = given.get(name, _EMPTY if self._in_spec else getattr(owner, name, _EMPTY))
            if value is _EMPTY:
                raise TypeError(f"{type(self).__qualname__} needs a value for {name!r}.")
            vars(self)[name] = value
        if "_is_open" not in vars(self):
            self._close()

    def _close(self) -> None:
        for name, wanted in self._fields().items():
            if not hasattr(self, name):
                raise ValueError(f"The constructor must set the field {name!r}.")
            vars(self)[name] = converted(getattr(self, name), wanted, name, self._in_spec)
        self.__validate__()

    def __validate__(self) -> None:
        """A subclass checks its fields here."""

    @classmethod
    def _of(cls, values: Sequence[Any]) -> Any:
        """An instance with these values, whatever the constructor takes."""
        made = object.__new__(cls)
        vars(made).update(zip(cls._fields(), values, strict=True))
        return made

    def _values(self) -> tuple[Any, ...]:
        return tuple(vars(self)[name] for name in self._fields())

    def __setattr__(self, name: str, value: Any) -> None:
        if "_is_open" not in vars(self) or name not in self._fields():
            raise AttributeError(f"Cannot set {name!r}: only a constructor may, and only a field.")
        vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"Cannot delete {name!r}: an extension type never changes.")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={vars(self)[name]!r}" for name in self._fields())
        return f"{type(self).__qualname__}({fields})"


class ExtensionTypeSpec(_Record, TypeSpec):
    """The base of each extension type's `Spec`. It has a spec for each field that is a tensor."""

    _in_spec = True
    value_type: Any = None

    @classmethod
    def _fields(cls) -> dict[str, Any]:
        return cls.value_type._fields()

    @classmethod
    def from_value(cls, value: "ExtensionType") -> Any:
        return value._type_spec

    def _serialize(self) -> tuple[Any, ...]:
        leaves = nest.flatten(self._values())
        return nest.refill(self._values(), iter([None] * len(leaves))), *leaves

    @classmethod
    def _deserialize(cls, fields: Sequence[Any]) -> Any:
        return cls._of(nest.refill(fields[0], iter(fields[1:])))

    def _paired_with(self, other: Any) -> list[tuple[Any, Any]] | None:
        is_alike = type(other) is type(self) and self._serialize()[0] == other._serialize()[0]
        return super()._paired_with(other) if is_alike else None

    def most_specific_common_supertype(self, others: Sequence[Any]) -> Any:
        if any(self._paired_with(other) is None for other in others):
            return None
        return super().most_specific_common_supertype(others)

    @property
    def _component_specs(self) -> tuple[Any, ...]:
        return tuple(leaf for leaf in nest.flatten(self._values()) if isinstance(leaf, TypeSpec))

    def _to_components(self, value: "ExtensionType") -> tuple[Any, ...]:
        return tuple(filter(_holds_values, nest.flatten(value._values())))

    def _from_components(self, components: Any) -> Any:
        parts = iter(components)
        leaves = (
            next(parts) if isinstance(x, TypeSpec) else x for x in nest.flatten(self._values())
        )
        return self.value_type._of(nest.refill(self._values(), leaves))


class ExtensionType(_Record, nest.CompositeTensor):
    """A value of your own that tf.function, tf.cond, loops and tapes can take apart.

    Its fields are its annotations. It gets a constructor, `==`, a repr and a class `Spec`.

    >>> class Masked(tf.experimental.ExtensionType):
    ...     values: tf.Tensor
    ...     mask: tf.Tensor
    >>> total = tf.function(lambda m: tf.reduce_sum(m.values[m.mask]))
    >>> int(total(Masked([1, 2, 4], [True, False, True])))
    5
    """

    _in_spec = False
    _overloads_module = "tfnb._src.library.extension_types.dispatch"
    Spec: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = vars(cls).get("Spec")
        members = (
            {k: v for k, v in vars(own).items() if k not in ("__dict__", "__weakref__")}
            if own
            else {}
        )
        members |= {
            "value_type": cls,
            "__qualname__": f"{cls.__qualname__}.Spec",
            "__module__": cls.__module__,
        }
        cls.Spec = type("Spec", (getattr(super(cls, cls), "Spec", ExtensionTypeSpec),), members)

    @classmethod
    @functools.cache
    def _fields(cls) -> dict[str, Any]:
        # Read on first use, so that an annotation can name the class itself.
        hints = typing.get_type_hints(cls, localns={cls.__name__: cls})
        return {
            name: hint for name, hint in hints.items() if typing.get_origin(hint) is not ClassVar
        }

    @property
    def _type_spec(self) -> Any:
        def described(leaf: Any) -> Any:
            return type_spec_from_value(leaf) if _holds_values(leaf) else leaf

        return self.Spec._of(nest.map_structure(described, self._values()))

    def __eq__(self, other: object) -> Any:
        if type(other) is not type(self):
            return False
        if self._type_spec != other._type_spec:
            return False
        pairs = zip(*(nest.flatten(x, expand_composites=True) for x in (self, other)), strict=True)
        same = (reduce_all(a == b) for a, b in pairs)
        return functools.reduce(operator.and_, same, convert_to_tensor(True))

    def __ne__(self, other: object) -> Any:
        same = self == other
        return ~same if isinstance(same, Tensor) else not same
