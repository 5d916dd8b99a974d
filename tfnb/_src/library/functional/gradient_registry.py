"""Giving a gradient to a type of op that has none."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import nest
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.op_def import OpDef, registry

# What users have registered, by name. A name need not be the type of an op.
registered: dict[str, Callable[..., Any] | None] = {}


class RegisterGradient:
    """Decorates `rule(op, *upstream)` as the gradient of a type of op that has none yet.

    `op` has `inputs`, `outputs`, `type` and `get_attr`. The rule returns a gradient or None for
    each input. To replace the gradient that an op has, register under a new name and use
    `Graph.gradient_override_map`, or use tf.custom_gradient.

    >>> tf.RegisterGradient("Sin")(lambda op, upstream: upstream)
    Traceback (most recent call last):
    KeyError: "'Sin' has a gradient already. To use another, see tf.custom_gradient."
    """

    def __init__(self, op_type: str) -> None:
        _check_name(op_type)
        self._op_type = op_type

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        definition = _claim(self._op_type, f)
        if definition is not None:
            _install(definition, f)
        return f


def no_gradient(op_type: str) -> None:
    """Declares that gradients through a type of op are None, where they would be an error.

    >>> tf.no_gradient("AnOpOfMyOwn")
    """
    _check_name(op_type)
    definition = _claim(op_type, None)
    if definition is not None:
        definition.no_gradient()


def with_gradient(op_type: str, rule_name: str) -> OpDef | None:
    """An op with the gradient that is registered under another name: one of the user's, or that
    of another op. It is None if there is no op of that type."""
    if op_type not in registry:
        return None
    definition = copy.copy(registry[op_type])
    definition.gradient_rule, definition.stops_gradients = None, False
    if (rule := registered.get(rule_name)) is not None:
        _install(definition, rule)
    elif rule_name in registered:
        definition.no_gradient()
    elif rule_name in registry:
        other = registry[rule_name]
        definition.gradient_rule = other.gradient_rule
        definition.stops_gradients = other.stops_gradients
    return definition


def _check_name(op_type: Any) -> None:
    if not isinstance(op_type, str):
        raise TypeError(f"`op_type` must be a string, not {op_type!r}.")


def _claim(name: str, rule: Callable[..., Any] | None) -> OpDef | None:
    definition = registry.get(name)
    if name in registered or (
        definition and (definition.gradient_rule or definition.stops_gradients)
    ):
        raise KeyError(f"{name!r} has a gradient already. To use another, see tf.custom_gradient.")
    registered[name] = rule
    return definition


class RecordedOp:
    """One use of an op, as a registered rule sees it."""

    def __init__(
        self,
        definition: OpDef,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        attrs: dict[str, Any],
    ) -> None:
        self.type = self.name = definition.name
        # Eager code keeps axes and shapes as Python ints, and leaves out what can be inferred.
        self.inputs = [convert_to_tensor(x) for x in inputs]
        self.outputs = list(outputs)
        arguments = zip(
            definition.signature.flat_inputs(attrs, len(inputs)), self.inputs, strict=True
        )
        types = {argument.type_attr: x.dtype for argument, x in arguments}
        self._attrs = types | definition.signature.defaults | attrs

    def get_attr(self, name: str) -> Any:
        if name not in self._attrs:
            raise ValueError(f"The op {self.type} has no attribute named {name!r}.")
        value = self._attrs[name]
        if isinstance(value, tuple):
            return list(value)
        return value.encode() if isinstance(value, str) else value


def _install(definition: OpDef, f: Callable[..., Any]) -> None:
    def keep(inputs: Any, attrs: Any, outputs: Any, tracked: Any) -> dict[str, Any]:
        return {"inputs": list(inputs), "outputs": list(outputs), "attrs": attrs}

    def rule(upstream: Any, inputs: Any, outputs: Any, attrs: Any) -> tuple[Any, ...]:
        returned = f(RecordedOp(definition, inputs, outputs, attrs), *nest.flatten(upstream))
        gradients = nest.flatten(returned)
        if len(gradients) != len(inputs):
            raise ValueError(
                f"The gradient of {definition.name} must return a gradient or None for each of its "
                f"{len(inputs)} inputs, but returned {len(gradients)}."
            )
        return tuple(gradients)

    vars(rule)["shown_as"] = f
    definition.gradient(rule, keep)
