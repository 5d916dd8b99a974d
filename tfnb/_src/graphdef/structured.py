"""Importing the nodes that run functions: calls, branches and loops."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.control import calls
from tfnb._src.control.branching import Case, Choice, If
from tfnb._src.control.looping import run_loop
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.graphdef.attributes import read_named
from tfnb._src.graphdef.reading import quoted

Attributes = Mapping[str, Any]
Lookup = Callable[[str], GraphFunction]


def _dtype_names(tensors: Sequence[Any]) -> str:
    return f"({', '.join(x._dtype.name for x in tensors)})"


def _check_inputs(function: GraphFunction, inputs: Sequence[Any]) -> None:
    name = quoted(function.name)
    if [x._dtype for x in inputs] != [x._dtype for x in function.inputs]:
        raise ValueError(
            f"{name} takes {_dtype_names(function.inputs)}, not {_dtype_names(inputs)}"
        )
    for x, parameter in zip(inputs, function.inputs, strict=True):
        if not x.shape.is_compatible_with(parameter.shape):
            raise ValueError(f"{name} takes an input of shape {parameter.shape}, not {x.shape}")


def _check_outputs(function: GraphFunction, types: Sequence[dtypes.DType]) -> None:
    if function.output_dtypes != tuple(types):
        raise ValueError(
            f"{quoted(function.name)} returns {_dtype_names(function.outputs)}, not "
            f"({', '.join(dtype.name for dtype in types)})"
        )


def call(function: GraphFunction, inputs: Sequence[Any]) -> Sequence[Any]:
    _check_inputs(function, inputs)
    return calls.call(function, inputs)


def _partitioned_call(inputs: list[Any], attr: Attributes, named: Lookup) -> Sequence[Any]:
    function = named(read_named(attr, "f", "func"))
    _check_outputs(function, read_named(attr, "Tout", "list(type)"))
    return call(function, inputs)


def _choose(op: Any, branches: Sequence[GraphFunction], inputs: list[Any], attr: Attributes) -> Any:
    if not inputs or not branches:
        raise ValueError("It needs an input that chooses, and branches to choose from")
    for branch in branches:
        _check_inputs(branch, inputs[1:])
        _check_outputs(branch, read_named(attr, "Tout", "list(type)"))
    return Choice(op, inputs[0]).run(branches, inputs[1:])


def _if(inputs: list[Any], attr: Attributes, named: Lookup) -> Sequence[Any]:
    branches = [named(read_named(attr, key, "func")) for key in ("then_branch", "else_branch")]
    return _choose(If, branches, inputs, attr)


def _case(inputs: list[Any], attr: Attributes, named: Lookup) -> Sequence[Any]:
    return _choose(Case, list(map(named, read_named(attr, "branches", "list(func)"))), inputs, attr)


def _while(inputs: list[Any], attr: Attributes, named: Lookup) -> Sequence[Any]:
    cond, body = (named(read_named(attr, key, "func")) for key in ("cond", "body"))
    _check_inputs(cond, inputs)
    _check_inputs(body, inputs)
    _check_inputs(body, body.outputs)
    if len(cond.outputs) != 1 or cond.output_dtypes[0]._is_handle:
        raise ValueError(f"{quoted(cond.name)} must return one tensor that is true or false")
    return run_loop(cond, body, inputs, "while")


BUILDERS: dict[str, Callable[[list[Any], Attributes, Lookup], Sequence[Any]]] = {
    **dict.fromkeys(["PartitionedCall", "StatefulPartitionedCall"], _partitioned_call),
    **dict.fromkeys(["If", "StatelessIf"], _if),
    **dict.fromkeys(["Case", "StatelessCase"], _case),
    **dict.fromkeys(["While", "StatelessWhile"], _while),
}
