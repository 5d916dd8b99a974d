"""Reads the wiring of a list of NodeDefs, checks it, and puts the nodes in an order that runs."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from tfnb._src.graphdef.names import NODE_NAME

_REFERENCE = re.compile(r"([^:]+)(?::([A-Za-z_]\w*))?(?::([0-9]{1,9}))?")
_NAMES_SHOWN = 10


class Reference(NamedTuple):
    """A tensor. A graph counts through a node's outputs, and a function names the output first."""

    node: str
    output: str | None
    position: int | None

    @staticmethod
    def parse(text: str) -> Reference:
        match = _REFERENCE.fullmatch(text)
        if match is None:
            raise ValueError(f"{quoted(text)} is not the name of a tensor, such as 'node:0'")
        return Reference(match[1], match[2], match[3] and int(match[3]))  # type: ignore[arg-type]


@dataclasses.dataclass
class Node:
    message: Any
    inputs: list[Reference]
    control_inputs: list[str]
    attrs: dict[str, Any] | None = None  # once they have been decoded


def require_message(value: Any, kind: str, argument: str) -> None:
    if getattr(getattr(value, "DESCRIPTOR", None), "full_name", None) != f"tensorflow.{kind}":
        hint = f" {kind}.FromString parses bytes." if isinstance(value, bytes) else ""
        raise TypeError(f"`{argument}` must be a {kind}, not a {type(value).__name__}.{hint}")


def quoted(name: str) -> str:
    """A name from a message, for an error. It may be of any length."""
    return repr(name if len(name) <= 200 else f"{name[:200]}...")


def read_nodes(messages: Iterable[Any], arguments: Collection[str] = ()) -> dict[str, Node]:
    """The nodes by name, each after its inputs, and otherwise in the order that they came in."""
    nodes: dict[str, Node] = {}
    for message in messages:
        name = message.name
        if not NODE_NAME.fullmatch(name):
            raise ValueError(f"{quoted(name)} is not a valid name for a node.")
        if name in nodes or name in arguments:
            raise ValueError(f"The name of the node {quoted(name)} is not unique.")
        try:
            inputs = [Reference.parse(x) for x in message.input if not x.startswith("^")]
        except ValueError as error:
            raise ValueError(f"Node {quoted(name)} has a bad input: {error}.") from None
        nodes[name] = Node(message, inputs, [x[1:] for x in message.input if x.startswith("^")])

    def sources(name: str) -> list[str]:
        node = nodes[name]
        found = [x.node for x in node.inputs] + node.control_inputs
        for source in found:
            if source not in nodes and source not in arguments:
                raise ValueError(
                    f"Node {quoted(name)} has the input {quoted(source)}, and there is no such "
                    "node. Was the message cut short?"
                )
        return [source for source in found if source in nodes]

    return {name: nodes[name] for name in in_order(nodes, sources, "These nodes form a cycle")}


def in_order(
    names: Iterable[str], sources_of: Callable[[str], Iterable[str]], complaint: str
) -> list[str]:
    """The names and all that they depend on, each after its sources."""
    done: dict[str, None] = {}
    for start in names:
        path = {} if start in done else {start: iter(sources_of(start))}
        stack = list(path)
        while stack:
            source = next((each for each in path[stack[-1]] if each not in done), None)
            if source is None:
                done[stack[-1]] = None
                del path[stack.pop()]
            elif source in path:
                cycle = stack[stack.index(source) :]
                more = f" and {len(cycle) - _NAMES_SHOWN} more" if len(cycle) > _NAMES_SHOWN else ""
                raise ValueError(
                    f"{complaint}: {', '.join(map(quoted, cycle[:_NAMES_SHOWN]))}{more}."
                )
            else:
                path[source] = iter(sources_of(source))
                stack.append(source)
    return list(done)
