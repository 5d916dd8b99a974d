"""Arithmetic on small tensors as NumPy in generated code.

An op on a few elements takes torch about 1.2 µs and NumPy 0.3, on the same memory. Only ops whose
results are the same in every bit are listed, so a graph still gives what eager code does.
"""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.core import devices
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.execution.python_values import COMPARISONS, is_python_scalar
from tfnb._src.ops.trigonometry import MAX_NUMPY_ELEMENTS

HELPERS = {"abs": abs, "tanh": np.tanh, "asarray": np.asarray}

_FORMATS = {
    "AddV2": "{} + {}",
    "Sub": "{} - {}",
    "Mul": "{} * {}",
    "RealDiv": "{} / {}",
    "Neg": "-{}",
    "Square": "{0} * {0}",
    "Abs": "abs({})",
    "Tanh": "tanh({})",
}
# Seeing a tensor as an array, or the reverse, costs about as much as one op saves.
_MIN_OPS_OVER_VIEWS = 2


def is_small(tensor: SymbolicTensor) -> bool:
    if tensor._dtype is not dtypes.float32 and tensor._dtype is not dtypes.float64:
        return False
    count = tensor._shape.num_elements()
    return count is not None and count <= MAX_NUMPY_ELEMENTS


def array_format(node: Operation) -> str | None:
    """A format for the node as an expression over arrays, if it can be one."""
    name = node.definition.name
    if name not in _FORMATS and name not in COMPARISONS:
        return None
    if node.requested_device is not devices.ANYWHERE or not all(map(is_small, node.inputs)):
        return None
    (output,) = node.outputs
    if name in COMPARISONS:
        return f"bool({COMPARISONS[name]})" if is_python_scalar(output) else None
    return _FORMATS[name] if is_small(output) else None


def worth_arrays(nodes: Sequence[Operation]) -> set[Operation]:
    """The nodes of each connected group that saves more than its views in and out will cost."""
    leaders = {node: node for node in nodes if array_format(node)}

    def leader_of(node: Operation) -> Operation:
        while leaders[node] is not node:
            leaders[node] = node = leaders[leaders[node]]
        return node

    for node in leaders:
        for x in node.inputs:
            if x.op in leaders:
                leaders[leader_of(node)] = leader_of(x.op)
    views: dict[Operation, set[int]] = collections.defaultdict(set)
    for node in nodes if leaders else ():
        for x in node.inputs:
            if (node in leaders) != (x.op in leaders) and x.op.definition.name != "Const":
                views[leader_of(node if node in leaders else x.op)].add(x._serial)
    sizes = collections.Counter(map(leader_of, leaders))
    chosen = {each for each in sizes if sizes[each] - len(views[each]) >= _MIN_OPS_OVER_VIEWS}
    return {node for node in leaders if leader_of(node) in chosen}


def needs_only_arrays(function: Any) -> bool:
    """Whether no kernel of a branch or a loop would want one of its small tensors as a payload."""
    for node in function.optimized().function.graph.nodes:
        if node.definition.name in ("If", "While"):
            if not all(map(needs_only_arrays, node.functions)):
                return False
        elif node.inputs and not array_format(node) and any(map(is_small, _tensors_of(node))):
            return False
    return True


def _tensors_of(node: Operation) -> list[SymbolicTensor]:
    return [*node.inputs, *node.outputs]
