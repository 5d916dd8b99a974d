"""Averages of variables over the course of training."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tfnb._src.core import scopes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.library import graphs, math
from tfnb._src.values.variable import Variable


class ExponentialMovingAverage:
    """Keeps a shadow of each variable, which `apply` moves `1 - decay` of the way towards it.

    With `num_updates`, the decay starts low: it is at most (1 + n) / (10 + n).

    >>> w, averages = tf.Variable(0.0), tf.train.ExponentialMovingAverage(0.75)
    >>> _ = averages.apply([w]), w.assign(8.0), averages.apply([w])
    >>> float(averages.average(w))
    2.0
    """

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        if zero_debias:
            raise ValueError("`zero_debias` is not supported: it is for averages of tensors.")
        self._decay, self._num_updates, self.name = decay, num_updates, name
        self._shadows: dict[Any, Variable] = {}

    def apply(self, var_list: Iterable[Any] | None = None) -> Any:
        """Updates the shadows. One that is new starts at its variable's value."""
        if var_list is None:
            raise ValueError("`var_list` must list the variables to average.")
        decay = convert_to_tensor(self._decay)
        if self._num_updates is not None:
            count = math.cast(self._num_updates, decay.dtype)
            decay = math.minimum(decay, (1 + count) / (10 + count))
        updates = []
        for variable in var_list:
            shadow = self.average(variable)
            shadow = self._new_shadow(variable) if shadow is None else shadow
            step = (shadow - variable) * math.cast(1 - decay, shadow.dtype)
            updates.append(shadow.assign_sub(step, read_value=False))
        return graphs.group(*filter(None, updates), name=self.name)

    def _new_shadow(self, variable: Any) -> Variable:
        if not isinstance(variable, Variable) or not variable.dtype.is_floating:
            raise TypeError(f"Only a tf.Variable of floats can be averaged, not {variable!r:.100}.")
        with scopes.init_scope():
            name = self.average_name(variable)
            shadow = Variable(variable.initialized_value(), trainable=False, name=name)
        self._shadows[variable.ref()] = shadow
        return shadow

    def average(self, var: Any) -> Variable | None:
        """The shadow of a variable, or None if it has never been given to `apply`."""
        return self._shadows.get(var.ref())

    def average_name(self, var: Any) -> str:
        return f"{var.name.removesuffix(':0')}/{self.name}"
