"""What TensorFlow must be told about the handles in saved functions, and tfnb need not be."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.graphdef import tensors
from tfnb._src.graphdef.exporting import Written


def describe_variables(
    function: GraphFunction, variables: Mapping[int, Any], written: Mapping[GraphFunction, Written]
) -> None:
    """Notes the dtype and shape behind the inputs at some positions, here and in what this calls.

    Without them TensorFlow cannot differentiate the function.
    """
    signature = written[function].message.signature
    new = {
        function.inputs[position]._serial: variable
        for position, variable in variables.items()
        if not signature.input_arg[position].handle_data
    }
    arguments = (*signature.input_arg, *signature.output_arg)
    for argument, x in zip(arguments, (*function.inputs, *function.outputs), strict=True):
        if (variable := new.get(x._serial)) is not None:
            shape, dtype = tensors.shape_proto(variable.shape), variable.dtype.as_datatype_enum
            argument.handle_data.add(dtype=dtype, shape=shape)
    for node in function.graph.nodes if new else ():
        for callee in filter(written.__contains__, node.functions):
            passed = node.inputs[len(node.inputs) - len(callee.inputs) :]
            inner = {n: new[x._serial] for n, x in enumerate(passed) if x._serial in new}
            describe_variables(callee, inner, written)


def name_resources(creator: Written, number: int) -> None:
    """TensorFlow finds a resource by its shared name, so no two may have the same."""
    for node in creator.message.node_def:
        if "shared_name" in node.attr:
            node.attr["shared_name"].s = f"resource_{number}_{node.name}".encode()
