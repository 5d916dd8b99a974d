"""The other way to run a graph: call its ops again, one by one, through dispatch.

It is slow, but tapes and accumulators see every op. Inside another trace it makes a copy.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any

from tfnb._src.core import context, devices
from tfnb._src.core.context import local
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.execution.pruning import needed_nodes


class Replay:
    """Runs nodes, and holds the tensor that now stands for each of their outputs."""

    def __init__(self, inputs: Sequence[SymbolicTensor], values: Sequence[Tensor]) -> None:
        self.values = {x._serial: value for x, value in zip(inputs, values, strict=True)}

    def __getitem__(self, tensor: SymbolicTensor) -> Any:
        """The stand-in for a tensor. One that was pruned is worked out now."""
        if tensor._serial not in self.values:
            self.run(needed_nodes(tensor.graph, [tensor], with_effects=False))
        return self.values[tensor._serial]

    def run(self, nodes: Iterable[Operation]) -> None:
        for node in nodes:
            if node.outputs and node.outputs[0]._serial in self.values:
                continue
            with _scopes_of(node):
                outputs = self._run_node(node)
            for original, output in zip(node.outputs, outputs, strict=True):
                if type(output) is SymbolicTensor:
                    output.set_shape(original.shape)  # the user may have refined it by hand
                    output._held_shape = original._held_shape
                self.values[original._serial] = output

    def _run_node(self, node: Operation) -> Sequence[Tensor]:
        op, signature = node.definition, node.definition.signature
        inputs = [self.values[x._serial] for x in node.inputs]
        if op.replay_rule is not None:
            return op.replay_rule(node, inputs, self)
        attrs = {name: node.attrs[name] for name in signature.attribute_readers}
        result = op(*signature.group(inputs, node.attrs), name=node.name, **attrs)
        return signature.as_outputs(result) if node.outputs else ()


def _scopes_of(node: Operation) -> contextlib.ExitStack[Any]:
    scopes = contextlib.ExitStack()
    graph = local.state.graph
    if graph is not None:
        scopes.enter_context(graph.attributing_to(node.site))
    if node.requested_device != devices.ANYWHERE:
        scopes.enter_context(context.requesting(node.requested_device))
    return scopes


def replay(function: GraphFunction, inputs: Sequence[Tensor]) -> list[Any]:
    run = Replay(function.inputs, inputs)
    run.run(needed_nodes(function.graph, function.outputs))
    return [run[y] for y in function.outputs]
