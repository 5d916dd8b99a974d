"""The answer to one question of `%tf`."""

from __future__ import annotations

from tfnb._src.snapshots.records import Amount, Answer, SourceLine, TensorSnapshot
from tfnb.notebook._views import wording
from tfnb.notebook._views.parts import (
    Bar,
    Code,
    Column,
    Heading,
    Paragraph,
    Part,
    Phrase,
    Row,
    Table,
    Tone,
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
    """An amount gets a column for its bar."""
    columns: list[Column] = []
    for title, cell in zip(answer.columns, answer.rows[0].cells, strict=True):
        columns += (
            [Column(title, True), Column("")] if isinstance(cell, Amount) else [Column(title)]
        )
    columns[-1] = Column(columns[-1].title, wide=True)
    rows = []
    for row in answer.rows:
        cells: list[Phrase] = []
        for cell in row.cells:
            cells.append(_phrase(cell, "plain" if cells else "strong"))
            if isinstance(cell, Amount):
                cells.append(Bar(cell.value / cell.whole) if cell.whole else "")
        rows.append(Row(tuple(cells), (), "alert" if row.is_fault else "plain", row.note))
    return Table(tuple(columns), tuple(rows), answer.rows_left_out)


def _phrase(
    cell: str | Amount | SourceLine | TensorSnapshot | None, tone: Tone = "plain"
) -> Phrase:
    match cell:
        case Amount(value, unit):
            return wording.size(int(value)) if unit == "bytes" else wording.duration(value)
        case SourceLine():
            return phrases.marked_line(cell)
        case TensorSnapshot():
            return phrases.value(cell)
    return phrases.marked_up(cell or "", tone)
