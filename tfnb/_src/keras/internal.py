"""`tf.__internal__`: the names of it that Keras uses."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import SimpleNamespace as Names
from typing import Any

from tfnb._src.base.nest import CompositeTensor
from tfnb._src.control.func_graph import FuncGraph
from tfnb._src.core import context
from tfnb._src.core.tensor import EagerTensor, Operand
from tfnb._src.distribute.strategy import get_replica_context, has_strategy
from tfnb._src.library.arrays.measuring import get_static_value
from tfnb._src.library.control_flow import cond
from tfnb._src.values import trackable


class TensorLike:
    """A base of Keras's variables. Their `__tf_tensor__` is what ops use."""

    is_tensor_like = True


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
