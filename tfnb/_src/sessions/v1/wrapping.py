"""wrap_function: a TensorFlow 1 program as a function that eager code can call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import nest
from tfnb._src.control import calls
from tfnb._src.control.func_graph import FuncGraph
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.sessions.extraction import extract


class _WrappedGraph(FuncGraph):
    """Its variables are eager, but it lists them and is pruned as a plain graph is."""

    runs_on_demand = True

    def variable_created(self, variable: Any) -> None:
        if self.outer_graph is None:
            variable._join_collections(self)


class WrappedFunction:
    """Some inputs and outputs of a wrapped graph. A call runs only what those outputs need."""

    def __init__(self, graph: FuncGraph, feeds: Sequence[Any], fetches: Any, name: str) -> None:
        self.graph = graph
        self.inputs = list(feeds)
        self.structured_outputs = fetches
        leaves = nest.flatten(fetches, expand_composites=True)
        self.outputs = [each for each in leaves if isinstance(each, SymbolicTensor)]
        targets = [each for each in leaves if isinstance(each, Operation)]
        self._captured = graph.external_captures
        inputs = [*feeds, *map(graph.capture, self._captured)]
        self._function: GraphFunction = extract(name, graph, inputs, self.outputs, targets)

    variables = property(lambda self: self.graph.variables)
    trainable_variables = property(lambda self: self.graph.trainable_variables)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        values = nest.flatten(args)
        names = [x.op.name for x in self.inputs[len(values) :]]
        if len(values) > len(self.inputs) or sorted(kwargs) != sorted(names):
            raise TypeError(f"The function takes {[x.op.name for x in self.inputs]}.")
        values += [kwargs[name] for name in names]
        tensors = [convert_to_tensor(v, x.dtype) for v, x in zip(values, self.inputs, strict=True)]
        for tensor, x in zip(tensors, self.inputs, strict=True):
            if not x.shape.is_compatible_with(tensor.shape):
                raise TypeError(f"{x.op.name} must have shape {x.shape}, not {tensor.shape}.")
        self.graph.announce_variables()
        results = iter(calls.call(self._function, tensors + self._captured))
        return nest.map_structure(
            lambda leaf: next(results) if isinstance(leaf, SymbolicTensor) else None,
            self.structured_outputs,
            expand_composites=True,
        )

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> WrappedFunction:
        """Another function of the same graph and variables. Tensors may be given by name."""
        inputs = [self.graph.as_graph_element(each) for each in nest.flatten(feeds)]
        if not all(isinstance(each, SymbolicTensor) for each in inputs):
            raise ValueError(f"Each of `feeds` must be a tensor: {feeds!r}")
        outputs = nest.map_structure(self.graph.as_graph_element, fetches)
        return WrappedFunction(self.graph, inputs, outputs, name or "pruned")


def wrap_function(fn: Callable[..., Any], signature: Any, name: str | None = None) -> Any:
    """Traces `fn` once, without AutoGraph. It may make variables, placeholders and optimizers.

    >>> def scale(x):
    ...     return x * tf.compat.v1.get_variable("factor", initializer=3.0)
    >>> float(tf.compat.v1.wrap_function(scale, [tf.TensorSpec([])])(2.0))
    6.0
    """
    graph = _WrappedGraph(name or "wrapped_function")

    def stand_in(spec: Any) -> Any:
        if not isinstance(spec, TensorSpec):
            return spec
        return graph.add_parameter(spec.dtype, spec.shape, spec.name or "args")

    def output(leaf: Any) -> Any:
        if leaf is None or isinstance(leaf, Operation):
            return leaf
        return graph.capture(convert_to_tensor(leaf))

    with graph.as_default():
        result = fn(*nest.map_structure(stand_in, signature))
        outputs = nest.map_structure(output, result, expand_composites=True)
    return WrappedFunction(graph, graph.parameters, outputs, graph.name)
