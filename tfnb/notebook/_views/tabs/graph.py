"""The graph view: eager dataflow and each trace, with the source it came from and turned into."""

from __future__ import annotations

from collections import Counter

from tfnb._src.snapshots.records import GraphNode, GraphSnapshot, Snapshot
from tfnb.notebook._views import drawing, links, wording
from tfnb.notebook._views.parts import (
    GAP,
    Code,
    Columns,
    Details,
    Entry,
    Heading,
    Option,
    Paragraph,
    Part,
    Text,
    choice,
    code,
    facts,
    muted,
    remark,
    stack,
)
from tfnb.notebook._views.tabs import phrases

MAX_GRAPHS = 8


def describe(snapshot: Snapshot, ops: links.Ops) -> Part:
    """Describes the graphs: the traces first, since eager code only calls them."""
    graphs = [graph for graph in snapshot.graphs if graph.nodes]
    eager = [graph for graph in graphs if graph.kind != "traced"][: MAX_GRAPHS // 2]
    traces = [graph for graph in graphs if graph.kind == "traced"]
    shown = traces[: MAX_GRAPHS - len(eager)] + eager
    totals = Counter(graph.title for graph in graphs)
    seen: Counter[str] = Counter()
    options = []
    for graph in shown:
        seen[graph.title] += 1
        suffix = f" #{seen[graph.title]}" if totals[graph.title] > 1 else ""
        options.append(Option(wording.clip(graph.title, 40) + suffix, _graph(graph, ops)))
    rest = len(graphs) - len(shown) + snapshot.graphs_left_out
    return stack(
        choice(options), remark(f"{wording.count(rest, 'more graph')} left out." if rest else "")
    )


def _graph(graph: GraphSnapshot, ops: links.Ops) -> Part:
    drawn = drawing.draw(graph, ops)
    entries = tuple(
        Entry(keys, _node(node, ops))
        for node, keys in zip(drawn.nodes, drawn.drawing.node_keys, strict=True)
    )
    details = Details(entries, _overview(graph))
    picture = stack(Columns((drawn.drawing, details), (5, 2)), remark(drawn.omissions))
    sources = {
        "AutoGraph source": graph.autograph_source,
        "generated source": graph.generated_source,
    }
    options = [Option(label, Code(text)) for label, text in sources.items() if text]
    about = facts(
        ("signature", code(graph.signature) if graph.signature else None),
        ("traced because", phrases.marked_up(graph.cause) if graph.cause else None),
    )
    return stack(about, choice([Option("dataflow", picture), *options]))


def _overview(graph: GraphSnapshot) -> Part:
    nodes, counted = list(graph.nodes), set()
    for node in nodes:  # The list grows as it is read, and so reaches bodies at any depth.
        for body in node.bodies:
            if id(body) not in counted:  # Calls of calls would otherwise multiply without end.
                counted.add(id(body))
                nodes += body.nodes
    types = Counter(node.type for node in nodes if node.role == "op")
    return stack(
        Heading((code(graph.title, "strong"), GAP, muted(wording.count(types.total(), "op")))),
        facts(
            *((wording.clip(name, 20), code(f"{count:,}")) for name, count in types.most_common(10))
        ),
        remark("Click a node for its attributes, time and source line."),
    )


def _node(node: GraphNode, ops: links.Ops) -> Part:
    op = ops.get(node.op)
    time = op.duration_us if node.duration_us is None and op else node.duration_us
    bodies = ", ".join(f"{body.title} ({len(body.nodes):,})" for body in node.bodies)
    return stack(
        Heading((code(node.type, "strong"), GAP, code(node.label, "muted"))),
        Paragraph(phrases.source_line(node.source)) if node.source else None,
        facts(
            ("error", Text(op.error, "alert") if op and op.error else None),
            ("name", code(node.name)),
            ("makes", code(", ".join(node.outputs)) if node.outputs else None),
            ("device", wording.device(node.device)),
            ("time", None if time is None else wording.duration(time)),
            ("removed by", node.fate),
            ("bodies", bodies),
        ),
        Heading(muted("attributes")) if node.attrs else None,
        facts(*phrases.attributes(node.attrs)),
    )
