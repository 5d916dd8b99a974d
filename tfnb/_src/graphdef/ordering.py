"""The control edges that keep a function's effects in program order.

Here the order of the nodes says it all. TensorFlow runs them in any order that the edges allow.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tfnb._src.core.graph import Operation
from tfnb._src.core.signature import Effect


class Order(NamedTuple):
    """What each node must wait for besides its inputs, and the nodes that must run in any case."""

    waits_for: dict[Operation, list[Operation]]
    writers: list[Operation]


def program_order(nodes: Sequence[Operation]) -> Order:
    """A read waits for the last write. A write waits for that and for every read since."""
    order = Order({}, [])
    readers: list[Operation] = []
    for node in nodes:
        effect = node.effect
        if effect is Effect.NONE or node.type == "Placeholder":
            continue
        order.waits_for[node] = order.writers[-1:]
        if effect is Effect.READS_STATE:
            readers.append(node)
        else:
            order.waits_for[node] += readers
            order.writers.append(node)
            readers = []
    return order
