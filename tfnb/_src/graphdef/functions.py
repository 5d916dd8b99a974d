"""The functions that a message calls: found, checked, and each built once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfnb._src.base import errors
from tfnb._src.base.shapes import UNKNOWN, TensorShape
from tfnb._src.control.func_graph import DerivedGraph
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.op_def import load_all_ops
from tfnb._src.execution import function_table
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.graphdef import attributes, tensors
from tfnb._src.graphdef.building import OUTPUT_NAMES, Builder, is_known_op
from tfnb._src.graphdef.reading import Reference, in_order, quoted, read_nodes

MAX_NESTING = 40
MAX_CONSTANT_BYTES = 2**31  # all together. It is also the most that a message can hold.
MAX_LISTED_OUTPUTS = 2**20  # of Split and Unpack, all together


class Functions:
    """Functions by name. `elsewhere` gives a function or a FunctionDef that is not listed."""

    def __init__(self, messages: Iterable[Any], elsewhere: Callable[[str], Any]) -> None:
        self._messages: dict[str, Any] = {}
        self._built: dict[str, GraphFunction] = {}
        self._elsewhere = elsewhere
        for message in messages:
            name = message.signature.name
            if not name:
                raise ValueError("A function has no name.")
            if self._messages.setdefault(name, message) != message:
                raise ValueError(f"There are two different functions named {quoted(name)}.")

    def __getitem__(self, name: str) -> GraphFunction:
        return self._built[name]

    def prepare(self, nodes: Sequence[Any], names: Sequence[str] = ()) -> None:
        """Builds the functions of these names and those that these NodeDefs call."""
        load_all_ops()
        unknown: set[str] = set()

        @functools.cache
        def callees(name: str) -> list[str]:
            return self._callees(self._messages[name].node_def, unknown)

        first = [name for name in names if self._is_unbuilt(name)] + self._callees(nodes, unknown)
        order = in_order(first, callees, "These functions call themselves, which they may not")
        if unknown:
            raise errors.NotFoundError(None, None, _unknown_ops(unknown))
        depths: dict[str, int] = {}
        for name in order:
            depths[name] = 1 + max((depths[callee] for callee in callees(name)), default=0)
            if depths[name] > MAX_NESTING:
                raise ValueError(f"Functions are nested more than {MAX_NESTING} deep.")
        _check_sizes([*nodes, *(node for name in order for node in self._messages[name].node_def)])
        for name in order:
            try:
                self._built[name] = self._build(self._messages[name])
            except ValueError as error:
                raise ValueError(f"In the function {quoted(name)}: {error}") from None

    def _is_unbuilt(self, name: str) -> bool:
        """Whether there is a message of this name. Anything else of that name is noted as built."""
        if name not in self._messages and name not in self._built:
            found = self._elsewhere(name)
            if isinstance(found, GraphFunction):
                self._built[name] = found
            elif found is not None:
                self._messages[name] = found
        return name in self._messages

    def _callees(self, nodes: Iterable[Any], unknown: set[str]) -> list[str]:
        callees = []
        for node in nodes:
            wanted = [] if is_known_op(node.op) else [node.op]
            for key in _FUNCTION_ATTRS:
                if key in node.attr:
                    value = node.attr[key]
                    wanted += [f.name for f in (*value.list.func, value.func) if f.name]
            for name in wanted:
                if self._is_unbuilt(name):
                    callees.append(name)
                elif name not in self._built:
                    unknown.add(name)
        return callees

    def _build(self, message: Any) -> GraphFunction:
        signature = message.signature
        for argument in (*signature.input_arg, *signature.output_arg):
            if argument.type_attr or argument.number_attr or argument.type_list_attr:
                raise ValueError(f"{quoted(argument.name)} must be one tensor of a fixed dtype.")
        graph = DerivedGraph(signature.name)
        builder = Builder(graph, self.__getitem__)
        arguments = [argument.name for argument in signature.input_arg]
        if len(set(arguments)) < len(arguments):
            raise ValueError("Two arguments have one name.")
        nodes = read_nodes(message.node_def, set(arguments))
        with graph.as_default():
            for index, argument in enumerate(signature.input_arg):
                dtype, shape = tensors.dtype_from_proto(argument.type), _shape_of(message, index)
                parameter = graph.add_parameter(dtype, shape, argument.name)
                for held in argument.handle_data[:1]:
                    parameter._held_shape = tensors.shape_from_proto(held.shape)
                builder.outputs[argument.name] = [parameter]
            builder.build(nodes, prefix="")
        for name in message.control_ret.values():
            if name not in nodes:
                raise ValueError(f"It must run {quoted(name)}, and there is no such node.")
        outputs = [_result(message, argument, builder) for argument in signature.output_arg]
        function = graph.as_function(outputs=outputs)
        function.derived[OUTPUT_NAMES] = [argument.name for argument in signature.output_arg]
        function_table.keep_name(function)
        return function


_FUNCTION_ATTRS = ("f", "then_branch", "else_branch", "branches", "cond", "body")


def _shape_of(message: Any, index: int) -> TensorShape:
    """The static shape of an argument. TensorFlow has written it in two places over time."""
    if index in message.arg_attr and "_output_shapes" in message.arg_attr[index].attr:
        shapes = attributes.read(message.arg_attr[index].attr["_output_shapes"], "list(shape)")
        return shapes[0] if shapes else UNKNOWN
    older = message.attr["_input_shapes"].list.shape if "_input_shapes" in message.attr else ()
    return tensors.shape_from_proto(older[index]) if index < len(older) else UNKNOWN


def _result(message: Any, argument: Any, builder: Builder) -> SymbolicTensor:
    if argument.name not in message.ret:
        raise ValueError(f"Nothing is returned as {quoted(argument.name)}.")
    result = source = builder.tensor(Reference.parse(message.ret[argument.name]))
    if result._dtype.as_datatype_enum != argument.type:
        raise ValueError(f"{quoted(argument.name)} is {result._dtype.name}, and not as declared.")
    # A loop can tell that a variable never changes only if its body returns that very input.
    source = builder.origins.get(source._serial, source)
    return source if source.op.type == "Placeholder" else result


def _check_sizes(nodes: Iterable[Any]) -> None:
    """A few bytes of a message can ask for any amount of memory, so this comes first."""
    constant_bytes = outputs = 0
    for node in nodes:
        try:
            if "value" in node.attr and node.attr["value"].HasField("tensor"):
                constant_bytes += tensors.decoded_size(node.attr["value"].tensor)
            outputs += sum(
                abs(node.attr[key].i) for key in ("num", "num_split") if key in node.attr
            )
            if constant_bytes > MAX_CONSTANT_BYTES:
                raise ValueError("The constants would take more than 2 GiB")
            if outputs > MAX_LISTED_OUTPUTS:
                raise ValueError(f"The nodes would have more than {MAX_LISTED_OUTPUTS:,} outputs")
        except ValueError as error:
            raise ValueError(f"Cannot import the node {quoted(node.name)}: {error}.") from None


def _unknown_ops(names: set[str]) -> str:
    message = (
        "These are neither ops of tfnb nor functions of the library: "
        f"{', '.join(map(quoted, sorted(names)))}."
    )
    if names & {"Switch", "Merge", "Enter", "VariableV2"}:
        message += (
            " The graph has TensorFlow 1's control flow or variables. Write it again with "
            "TensorFlow 2, and if you freeze it, pass lower_control_flow=False."
        )
    return message
