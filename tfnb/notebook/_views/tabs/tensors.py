"""The tensors view: a row for each tensor, and the values of the chosen one."""

from __future__ import annotations

from tfnb._src.snapshots.records import Snapshot, TensorSnapshot
from tfnb.notebook._views import links, wording
from tfnb.notebook._views.parts import (
    GAP,
    Column,
    Columns,
    Details,
    Entry,
    Heading,
    Inline,
    Paragraph,
    Part,
    Row,
    Table,
    code,
    facts,
    muted,
    stack,
)
from tfnb.notebook._views.tabs import matrix, phrases

MAX_TENSORS = 60
LIVE_CORNER = (32, 32)
STATIC_CORNER = (8, 8)

_COLUMNS = (
    Column("name"),
    Column("dtype"),
    Column("shape"),
    Column("values"),
    Column("histogram"),
    Column("mean", numeric=True),
    Column("zeros", numeric=True),
    Column("bytes", numeric=True),
    Column("device"),
    Column("made on", wide=True),
)


def describe(snapshot: Snapshot, ops: links.Ops) -> Part:
    """Describes the tensors, opening on the first with a NaN or an Inf, or else the last matrix."""
    # Those with faults claim their places first, so that a cut never hides one. Items of lists
    # come last, since a list of a thousand losses would crowd out all else.
    kept = sorted(
        enumerate(snapshot.tensors),
        key=lambda item: (not phrases.faults(item[1]), item[1].name.endswith("]")),
    )
    tensors = [tensor for _, tensor in sorted(kept[:MAX_TENSORS], key=lambda item: item[0])]
    chosen = next(filter(phrases.faults, tensors), None) or max(
        reversed(tensors), key=lambda tensor: min(len(tensor.shape or ()), 2)
    )
    entries = (Entry(links.tensor_keys(t), _details(t, LIVE_CORNER)) for t in tensors)
    left_out = len(snapshot.tensors) - len(tensors) + snapshot.tensors_left_out
    return stack(
        Table(_COLUMNS, tuple(map(_row, tensors)), left_out),
        Details(
            tuple(entries),
            otherwise=Paragraph(muted("Click a tensor for its values.")),
            opening=links.tensor_keys(chosen),
            summary=_details(chosen, STATIC_CORNER),
        ),
    )


def _name(tensor: TensorSnapshot) -> tuple[Inline, ...]:
    name = code(wording.clip(tensor.name, 40), "strong") if tensor.name else muted("unnamed")
    return (name,) if tensor.kind == "tensor" else (name, GAP, muted(tensor.kind))


def _number(value: float | None) -> Inline:
    return "" if value is None else code(wording.number(value))


def _row(tensor: TensorSnapshot) -> Row:
    statistics = tensor.statistics
    cells = (
        _name(tensor),
        code(tensor.dtype),
        code(wording.shape(tensor.shape)),
        phrases.value(tensor),
        phrases.histogram(tensor),
        _number(statistics.mean if statistics and tensor.shape != () else None),
        code(f"{statistics.zeros:,}") if statistics and statistics.zeros else "",
        wording.size(tensor.nbytes),
        wording.device(tensor.device),
        phrases.source_line(tensor.source),
    )
    return Row(cells, links.tensor_keys(tensor))


def _details(tensor: TensorSnapshot, corner: tuple[int, int]) -> Part:
    title = (*_name(tensor), GAP, code(phrases.tensor_type(tensor), "muted"))
    heading = Heading((*title, GAP * 2, *phrases.source_line(tensor.source)))
    values = matrix.describe(tensor, *corner)
    statistics = tensor.statistics
    if statistics is None or tensor.shape == ():
        return stack(heading, values or Paragraph(phrases.value(tensor)))
    summary = facts(
        ("minimum", _number(statistics.minimum)),
        ("maximum", _number(statistics.maximum)),
        ("mean", _number(statistics.mean)),
        ("deviation", _number(statistics.deviation)),
        ("zeros", code(f"{statistics.zeros:,}")),
        ("not finite", phrases.faults(tensor) or muted("none")),
    )
    return stack(heading, Columns((stack(summary), stack(values)), (2, 7)))
