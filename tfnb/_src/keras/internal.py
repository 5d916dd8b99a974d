"""`tf.__internal__`: the names of it that Keras uses."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import SimpleNamespace as Names
from typing import Any

from tfnb._src.base.nest import CompositeTensor
from tfnb._src.control.func_graph import FuncGraph
from tfnb._src.core import context
from tfnb._src.core.scopes import init_scope
from tfnb._src.core.tensor import EagerTensor, Operand
from tfnb._src.distribute.strategy import get_replica_context, has_strategy
from tfnb._src.library.arrays.measuring import get_static_value
from tfnb._src.library.control_flow import cond
from tfnb._src.values import trackable


class TensorLike:
    """A base of Keras's variables. Their `__tf_tensor__` is what ops use."""

    is_tensor_like = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_restore_from_tensors" in vars(cls):
            _restore_before_birth(cls)


def _restore_before_birth(cls: Any) -> None:
    """A restore that waited for a layer to be built finds variables that have no value yet.

    Keras would fail, hide the error and build the layer again, without the saved values.
    """
    serialize, restore = cls._serialize_to_tensors, cls._restore_from_tensors

    def _serialize_to_tensors(self: Any) -> Any:
        if self._value is not None:
            return serialize(self)
        with init_scope():
            return {"VARIABLE_VALUE": self._initializer(self._shape, dtype=self._dtype)}

    def _restore_from_tensors(self: Any, restored_tensors: Any) -> Any:
        if self._value is not None:
            return restore(self, restored_tensors)
        self._initializer = lambda shape, dtype: restored_tensors["VARIABLE_VALUE"]

    cls._serialize_to_tensors, cls._restore_from_tensors = (
        _serialize_to_tensors,
        _restore_from_tensors,
    )


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: Any = None) -> Any:
    """tf.cond, but only one branch is traced if the condition is known."""
    known = get_static_value(pred) if isinstance(pred, Operand) else pred
    if known is None:
        return cond(pred, true_fn, false_fn, name)
    return true_fn() if known else false_fn()


def maybe_merge_call(fn: Callable[..., Any], strategy: Any, *args: Any, **kwargs: Any) -> Any:
    """Calls `fn` once for all replicas."""
    replica = get_replica_context()
    if replica is None:
        return fn(strategy, *args, **kwargs)
    return replica.merge_call(fn, args, kwargs)


NAMES = Names(
    CompositeTensor=CompositeTensor,
    EagerTensor=EagerTensor,
    FuncGraph=FuncGraph,
    distribute=Names(
        interim=Names(maybe_merge_call=maybe_merge_call),
        strategy_supports_no_merge_call=lambda: not has_strategy(),
    ),
    eager_context=Names(eager_mode=functools.partial(context.building, None)),
    smart_cond=Names(smart_cond=smart_cond),
    tf2=Names(enabled=lambda: True),
    tracking=Names(
        AutoTrackable=trackable.AutoTrackable,
        Trackable=trackable.Trackable,
        no_automatic_dependency_tracking=trackable.no_automatic_dependency_tracking,
    ),
    types=Names(Tensor=TensorLike),
)
