"""Working on the graph that is being built."""

from __future__ import annotations

import contextlib
from typing import Any

from tfnb._src.base import nest
from tfnb._src.control.graph_gradients import gradients, hessians
from tfnb._src.core.context import local
from tfnb._src.ops.no_op import NoOp

__all__ = ["control_dependencies", "gradients", "group", "hessians", "inside_function", "no_op"]


def control_dependencies(control_inputs: Any) -> contextlib.AbstractContextManager[None]:
    """Makes the nodes of a `with` block wait for others. Eager code is in order already.

    >>> with tf.Graph().as_default():
    ...     first = tf.constant(1, name="first")
    ...     with tf.control_dependencies([first]):
    ...         second = tf.constant(2)
    >>> [node.name for node in second.op.control_inputs]
    ['first']
    """
    graph = local.state.graph
    return contextlib.nullcontext() if graph is None else graph.control_dependencies(control_inputs)


def no_op(name: str | None = None) -> Any:
    """A node that does nothing but wait for its control inputs.

    >>> tf.no_op() is None
    True
    """
    return NoOp(name=name)


def group(*inputs: Any, name: str | None = None) -> Any:
    """One node that runs all of these.

    >>> with tf.Graph().as_default():
    ...     len(tf.group(tf.constant(1), [tf.constant(2)]).control_inputs)
    2
    """
    with control_dependencies(nest.flatten(inputs, expand_composites=True)):
        return NoOp(name=name or "group_deps")


def inside_function() -> bool:
    """Whether a tf.function is being traced.

    >>> tf.inside_function(), bool(tf.function(tf.inside_function)())
    (False, True)
    """
    graph = local.state.graph
    return graph is not None and graph.building_function
