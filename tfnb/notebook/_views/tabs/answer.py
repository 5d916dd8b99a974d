"""The answer to one question of `%tf`."""

from __future__ import annotations

from tfnb._src.snapshots.records import Amount, Answer, SourceLine, TensorSnapshot
from tfnb.notebook._views import wording
from tfnb.notebook._views.parts import (
    GAP,
    Bar,
    Code,
    Column,
    Heading,
    Paragraph,
    Part,
    Phrase,
    Row,
    Table,
    facts,
    muted,
    stack,
)
from tfnb.notebook._views.tabs import phrases


def describe(answer: Answer) -> Part:
    """Describes an answer: its title, facts, note, table and listings."""
    listings = [(Heading(muted(title)), Code(text)) for title, text in answer.listings]
    return stack(
        Heading(phrases.marked_up(answer.title)),
        facts(*((name, _phrase(value)) for name, value in answer.facts)),
        Paragraph(phrases.marked_up(answer.note)) if answer.note else None,
        _table(answer) if answer.rows else None,
        *(part for pair in listings for part in pair),
    )


def _table(answer: Answer) -> Table:
    first = answer.rows[0].cells
    columns = tuple(
        Column(title, isinstance(cell, Amount), wide=position == len(first) - 1)
        for position, (title, cell) in enumerate(zip(answer.columns, first, strict=True))
    )
    rows = tuple(
        Row(tuple(map(_phrase, row.cells)), (), "alert" if row.is_fault else "plain", row.note)
        for row in answer.rows
    )
    return Table(columns, rows, answer.rows_left_out)


def _phrase(cell: str | Amount | SourceLine | TensorSnapshot | None) -> Phrase:
    match cell:
        case Amount(value, unit, whole):
            text = wording.size(int(value)) if unit == "bytes" else wording.duration(value)
            return (Bar(value / whole), GAP, text) if whole else text
        case SourceLine():
            return phrases.marked_line(cell)
        case TensorSnapshot():
            return phrases.value(cell)
    return phrases.marked_up(cell or "")
