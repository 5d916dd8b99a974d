"""Draws a graph in three steps: `outline` picks what fits, `layout` places it, `svg` paints it."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass

from tfnb._src.snapshots.records import GraphNode, GraphSnapshot
from tfnb.notebook._views import links
from tfnb.notebook._views.drawing import layout, listing, outline, svg
from tfnb.notebook._views.parts import Drawing, Keys


@dataclass(frozen=True)
class Drawn:
    """A drawing, the nodes in it, and a sentence on what is not."""

    drawing: Drawing
    nodes: tuple[GraphNode, ...]
    omissions: str


def draw(
    graph: GraphSnapshot,
    ops: links.Ops,
    *,
    faded: Set[int] = frozenset(),
    labels: Mapping[int, str] | None = None,
    listed: bool = True,
) -> Drawn:
    """Draws a graph.

    Args:
        graph: What to draw.
        ops: The ops that its nodes refer to.
        faded: The ops to grey out.
        labels: Names, by op, for the nodes that have none.
        listed: Whether the text form lists the nodes.
    """
    picture = outline.outline(graph)
    for box in picture.boxes:
        op_id = box.node.op
        op = ops.get(op_id)
        box.state = "failed" if op and op.error else "faded" if op_id in faded else ""
        if labels and op_id is not None and not box.label:
            box.label = labels.get(op_id, "")
    placed = layout.place(picture)
    drawing = Drawing(
        title=graph.title,
        svg=svg.paint(picture, placed),
        width=placed.width,
        height=placed.height,
        node_keys=tuple(_keys(box.node, ops) for box in picture.boxes),
        listing=listing.listing(graph) if listed else "",
    )
    return Drawn(drawing, tuple(box.node for box in picture.boxes), picture.omissions())


def _keys(node: GraphNode, ops: links.Ops) -> Keys:
    tensor = () if node.tensor is None else (links.tensor_key(node.tensor),)
    if node.op is not None:
        return (*ops.keys(node.op), *tensor)
    # A node that never ran is known only by its record, which outlives the description.
    return (*(tensor or (f"node:{id(node):x}",)), *links.line_keys(node.source))
