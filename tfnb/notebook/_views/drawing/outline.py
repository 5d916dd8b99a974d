"""Chooses what to draw of a graph, so that any graph is laid out quickly and can be read."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from itertools import accumulate

from tfnb._src.snapshots.records import GraphNode, GraphSnapshot
from tfnb.notebook._views import wording

MAX_NODES = 300
MAX_EDGES = 600
# Graphviz pays for each rank that an edge crosses, so this bounds its time.
MAX_TOTAL_SPAN = 4000
# Beyond this many nodes, constants are more clutter than help.
MAX_NODES_WITH_CONSTANTS = 60
# A variable is drawn again for a use this many nodes after its first, such as its update.
FAR_USE = 8


@dataclass
class Box:
    """A node as it is drawn."""

    node: GraphNode
    title: str
    label: str
    tiny: bool
    state: str = ""  # "faded" or "failed"
    folded: bool = False


@dataclass(frozen=True)
class Arrow:
    """An edge between two boxes, or from a box into the frame of its body."""

    start: int
    end: int
    label: str = ""
    into_frame: int | None = None


@dataclass
class Frame:
    """A branch, loop body or called function, drawn around its boxes."""

    title: str
    boxes: range
    children: list[int] = field(default_factory=list)


@dataclass
class Outline:
    """All that is drawn, referred to by position. Frame 0 is the graph itself."""

    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    hidden_constants: int = 0
    cut_nodes: int = 0
    cut_edges: int = 0

    def spans(self) -> list[int]:
        """Estimates how many ranks each arrow crosses."""
        rank = [0] * len(self.boxes)
        for arrow in sorted(self.arrows, key=lambda arrow: arrow.end):
            rank[arrow.end] = max(rank[arrow.end], rank[arrow.start] + 1)
        # A node with no inputs sinks to just above its first use.
        sunk: dict[int, int] = {}
        for arrow in self.arrows:
            sunk[arrow.start] = min(sunk.get(arrow.start, len(rank)), rank[arrow.end] - 1)
        return [abs(rank[a.end] - (rank[a.start] or sunk[a.start])) for a in self.arrows]

    def omissions(self) -> str:
        """Says what was left out, if anything."""
        shown = len({id(box.node) for box in self.boxes})
        folded = sum(box.folded for box in self.boxes)
        counts = (
            (self.cut_nodes, "more node", "left out"),
            (self.cut_edges, "long edge", "left out"),
            (folded, "node", "with bodies folded"),
            (self.hidden_constants, "constant", "hidden"),
        )
        notes = [f"{wording.count(n, noun)} {fate}" for n, noun, fate in counts if n]
        return f"Showing {wording.count(shown, 'node')}: {', '.join(notes)}." if notes else ""


def outline(graph: GraphSnapshot) -> Outline:
    """Takes the graph's first nodes, then opens bodies, outermost first, while they fit."""
    keep_constants = _is_small(graph)
    picture = Outline()
    _add_frame(picture, graph, keep_constants)
    waiting = deque([0])
    while waiting:
        frame = picture.frames[waiting.popleft()]
        for index in frame.boxes:
            box = picture.boxes[index]
            sizes = [(body, len(_visible(body, keep_constants))) for body in box.node.bodies]
            needed = sum(size for _, size in sizes)
            if needed > MAX_NODES - len(picture.boxes):
                box.folded = True
                box.label = f"{box.label} +{wording.count(needed, 'node')}".strip()
                continue
            for body in (body for body, size in sizes if size):
                child = len(picture.frames)
                picture.arrows.append(Arrow(index, len(picture.boxes), into_frame=child))
                _add_frame(picture, body, keep_constants)
                frame.children.append(child)
                waiting.append(child)
    _cut_longest_arrows(picture)
    return picture


def _cut_longest_arrows(picture: Outline) -> None:
    spans = picture.spans()
    shortest_first = sorted(range(len(spans)), key=spans.__getitem__)[:MAX_EDGES]
    totals = accumulate(spans[i] for i in shortest_first)
    kept = sorted(
        i for i, total in zip(shortest_first, totals, strict=True) if total <= MAX_TOTAL_SPAN
    )
    picture.cut_edges = len(spans) - len(kept)
    picture.arrows = [picture.arrows[i] for i in kept]


def _is_small(graph: GraphSnapshot) -> bool:
    total, waiting = 0, [graph]
    while waiting:
        nodes = waiting.pop().nodes
        total += len(nodes)
        if total > MAX_NODES_WITH_CONSTANTS:
            return False
        waiting += [body for node in nodes for body in node.bodies]
    return True


def _is_literal(node: GraphNode) -> bool:
    return node.role == "constant" and not node.label


def _visible(graph: GraphSnapshot, keep_constants: bool) -> list[GraphNode]:
    nodes = [node for node in graph.nodes if keep_constants or not _is_literal(node)]
    return nodes or list(graph.nodes)


def _add_frame(picture: Outline, graph: GraphSnapshot, keep_constants: bool) -> None:
    visible = _visible(graph, keep_constants)
    nodes = visible[:MAX_NODES]
    picture.hidden_constants += len(graph.nodes) - len(visible)
    picture.cut_nodes += len(visible) - len(nodes) + graph.nodes_left_out
    first = len(picture.boxes)
    picture.boxes += map(_box, nodes)
    position = {node.name: first + i for i, node in enumerate(nodes)}
    first_use: dict[int, int] = {}
    for edge in graph.edges:
        if edge.start not in position or edge.end not in position:
            continue
        start, end = position[edge.start], position[edge.end]
        box = picture.boxes[start]
        is_far = end - first_use.setdefault(start, end) > FAR_USE
        if box.node.role == "variable" and is_far and len(picture.boxes) < MAX_NODES:
            start = len(picture.boxes)
            picture.boxes.append(_box(box.node))
        # Most edges in a loop or a branch are scalars, and an unlabelled edge says as much.
        quiet = box.tiny or edge.label in ("[]", "()")
        picture.arrows.append(Arrow(start, end, "" if quiet else wording.printable(edge.label, 24)))
    title = wording.printable(graph.title, 40)
    picture.frames.append(Frame(title, range(first, len(picture.boxes))))


def _box(node: GraphNode) -> Box:
    if _is_literal(node):
        value = dict(node.attrs).get("value") or "const"
        return Box(node, wording.printable(value, 12), "", tiny=True)
    if node.role == "op":
        return Box(node, wording.printable(node.type, 22), node.label, tiny=False)
    return Box(node, "", node.label or node.name, tiny=False)
