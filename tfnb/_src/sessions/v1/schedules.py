"""The count of training steps, and learning rates that follow it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.graph import Graph
from tfnb._src.core.scopes import name_scope
from tfnb._src.library import arrays, math
from tfnb._src.sessions.defaults import home_graph
from tfnb._src.sessions.v1.variables import Variable
from tfnb._src.values.graph_keys import GraphKeys
from tfnb._src.values.session_access import lifted_to


def get_global_step(graph: Graph | None = None) -> Any:
    """The graph's step counter, or None. A variable that is named global_step counts as one."""
    graph = graph or home_graph()
    found = graph.get_collection(GraphKeys.GLOBAL_STEP)
    found = found or graph.get_collection(GraphKeys.GLOBAL_VARIABLES, "global_step:0$")
    return found[0] if found else None


def create_global_step(graph: Graph | None = None) -> Any:
    """Makes the int64 variable that an optimizer counts its steps in."""
    is_eager = graph is None and executing_eagerly()
    graph = graph or home_graph()
    if get_global_step(graph) is not None:
        raise ValueError("The graph has a global step already.")
    with lifted_to(None if is_eager else graph, ""):
        step = Variable(0, False, name="global_step", dtype=dtypes.int64)
    graph.add_to_collection(GraphKeys.GLOBAL_STEP, step)
    return step


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """The step counter's value in a session."""
    return int(global_step_tensor if executing_eagerly() else sess.run(global_step_tensor))


def _schedule(name: str, step: Any, rate: Callable[[], Any]) -> Any:
    """In a graph, the rate as a tensor. In eager code, a function that gives it."""
    if step is None:
        raise ValueError(f"{name} needs the global step.")
    with name_scope(name):
        return rate if executing_eagerly() else rate()


def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    """A rate that shrinks by `decay_rate` every `decay_steps`: smoothly, or in stairs.

    >>> float(tf.compat.v1.train.exponential_decay(1.0, 25, 10, 0.5, staircase=True)())
    0.25
    """

    def rate() -> Any:
        first = convert_to_tensor(learning_rate)
        step, steps, factor = (
            math.cast(x, first.dtype) for x in (global_step, decay_steps, decay_rate)
        )
        return first * factor ** (math.floor(step / steps) if staircase else step / steps)

    return _schedule(name or "ExponentialDecay", global_step, rate)


def piecewise_constant(
    x: Any, boundaries: Sequence[Any], values: Sequence[Any], name: str | None = None
) -> Any:
    """The value for the stretch that `x` is in. A boundary belongs to the stretch before it.

    >>> float(tf.compat.v1.train.piecewise_constant(10, [10, 20], [1.0, 0.5, 0.1])())
    1.0
    """
    if len(values) != len(boundaries) + 1:
        raise ValueError("There must be one more of `values` than of `boundaries`.")

    def rate() -> Any:
        step = convert_to_tensor(x)
        passed = math.cast(step > convert_to_tensor(list(boundaries), step.dtype), dtypes.int32)
        return arrays.gather(list(values), math.reduce_sum(passed))

    return _schedule(name or "PiecewiseConstant", x, rate)
