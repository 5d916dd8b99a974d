"""Walks a checkpoint's graph of objects and the program's side by side. It changes no value."""

from __future__ import annotations

import collections
from collections.abc import Container, Iterable, Mapping
from typing import Any

from tfnb._src.formats.bundle.reader import Bundle
from tfnb._src.formats.checkpoints.assigning import Assignment
from tfnb._src.formats.checkpoints.object_graph import (
    VALUE,
    Children,
    saved_keys,
    state_of,
)


class Matches:
    """What one walk finds. Names of variables play no part, only those of the edges."""

    def __init__(self, nodes: Any, children_of: Children, taken: Container[int] = ()) -> None:
        self.objects: dict[int, Any] = {}  # by the number of their node
        self.absent: list[tuple[Any, str, int]] = []  # an owner, a name that it lacks, a node
        self._nodes, self._children_of, self._taken = nodes, children_of, taken

    def walk(self, starts: Iterable[tuple[int, Any]]) -> None:
        queue = collections.deque(starts)
        while queue:
            number, owner = queue.popleft()
            if number not in self.objects and number not in self._taken:
                self.objects[number] = owner
                queue += self.pairs_below(number, owner)

    def pairs_below(self, number: int, owner: Any) -> list[tuple[int, Any]]:
        edges = self._nodes[number].children
        children = self._children_of(owner) if edges else {}
        self.absent += [
            (owner, e.local_name, e.node_id) for e in edges if e.local_name not in children
        ]
        return [(e.node_id, children[e.local_name]) for e in edges if e.local_name in children]

    def assignments(self, bundle: Bundle) -> dict[int, Assignment]:
        """By node. An object that two nodes match takes the first."""
        found, seen = {}, set()
        for number, owner in self.objects.items():
            node = self._nodes[number]
            names = state_of(owner) if node.attributes and id(owner) not in seen else ()
            if names and (keys := saved_keys(bundle, node, owner, names)):
                seen.add(id(owner))
                found[number] = Assignment(owner, keys)
        return found


def by_name(bundle: Bundle, objects: Iterable[Any]) -> Mapping[int, Assignment]:
    """For a checkpoint of TensorFlow 1, which knows variables only by their names."""
    found = {}
    for number, owner in enumerate(objects):
        variable = state_of(owner).get(VALUE)
        if variable is not None and (key := variable.name.removesuffix(":0")) in bundle.entries:
            found[number] = Assignment(owner, {VALUE: key})
    return found
