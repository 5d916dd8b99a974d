"""The stepper through a backward pass: upstream gradient, local rule, result."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from tfnb._src.snapshots.records import BackwardStep, TapeRow, TapeSnapshot, TensorSnapshot
from tfnb.notebook._views import links, wording
from tfnb.notebook._views.parts import (
    GAP,
    Code,
    Column,
    Columns,
    Entry,
    Heading,
    Inline,
    Paragraph,
    Part,
    Row,
    Stepper,
    Table,
    code,
    muted,
    remark,
    stack,
)
from tfnb.notebook._views.tabs import matrix, phrases
from tfnb.notebook._views.tabs.tape_names import TapeNames

MAX_STEPS = 300
MAX_GRADIENTS = 4  # on each side of a step
MAX_RULE = 2000
CORNER = (3, 4)

_Named = list[tuple[str, TensorSnapshot]]


def stepper(tape: TapeSnapshot, names: TapeNames, ops: links.Ops) -> Part | None:
    """Describes the tape's latest backward pass, if it has had one."""
    if not tape.steps:
        return None
    rows = {row.op: row for row in tape.rows}
    entries, summary = [], []
    for number, step in enumerate(tape.steps[:MAX_STEPS], 1):
        row = rows.get(step.op)
        upstream = _name(step.upstream, row.outputs if row else (), "output", names)
        results = _name(step.results, row.inputs if row else (), "input", names)
        known = row or ops.get(step.op)
        op_type = code(wording.clip(known.type, 24), "strong") if known else muted("an op")
        equation = names.equation(row) if row else (op_type,)
        entries.append(Entry(ops.keys(step.op), _step(step, row, equation, upstream, results)))
        summary.append(Row((muted(str(number)), op_type, _brief(upstream), _brief(results))))
    rest = len(tape.steps) - len(entries)
    columns = (
        Column("step", numeric=True),
        Column("backward through", wide=True),
        Column("upstream gradient"),
        Column("result"),
    )
    title = f"Backward pass ({rest:,} later steps left out)" if rest else "Backward pass"
    return Stepper(title, tuple(entries), Table(columns, tuple(summary), rest))


def _name(
    gradients: Sequence[TensorSnapshot | None],
    tensors: Sequence[TensorSnapshot],
    role: str,
    names: TapeNames,
) -> _Named:
    """Names each gradient after the tensor that it is with respect to."""
    return [
        (f"∂{names.target}/∂{names.of(tensors[i]) if i < len(tensors) else f'{role}{i}'}", gradient)
        for i, gradient in enumerate(gradients)
        if gradient is not None
    ]


def _step(
    step: BackwardStep,
    row: TapeRow | None,
    equation: tuple[Inline, ...],
    upstream: _Named,
    results: _Named,
) -> Part:
    rule = wording.clip(textwrap.dedent(step.rule).strip(), MAX_RULE)
    return stack(
        Paragraph((*equation, GAP * 2, *phrases.source_line(row.source if row else None))),
        Columns(
            (
                stack(Heading(muted("upstream gradient")), *_gradients(upstream)),
                stack(Heading(muted("→ local rule")), Code(rule) if rule else remark("no source")),
                stack(Heading(muted("→ result")), *_gradients(results)),
            ),
            (3, 4, 3),
        ),
    )


def _gradients(gradients: _Named) -> list[Part | None]:
    if not gradients:
        return [Paragraph((code("None", "alert"), GAP, muted("no gradient passes")))]
    parts: list[Part | None] = []
    for name, gradient in gradients[:MAX_GRADIENTS]:
        label = code(name, "strong")
        if gradient.shape == ():
            parts.append(Paragraph((label, code(" = "), *phrases.value(gradient, "gradient"))))
            continue
        parts.append(Paragraph((label, GAP, code(wording.shape(gradient.shape), "muted"))))
        if _fits(gradient):
            parts.append(matrix.describe(gradient, *CORNER))
            continue
        values = phrases.value(gradient, "gradient")
        parts.append(Paragraph((*values, GAP, phrases.histogram(gradient, "gradient"))))
        if len(gradients) == 1:
            parts.append(matrix.describe(gradient, *CORNER))
    if (rest := len(gradients) - MAX_GRADIENTS) > 0:
        parts.append(remark(f"… {wording.count(rest, 'more gradient')}"))
    return parts


def _fits(gradient: TensorSnapshot) -> bool:
    """Whether every number of a gradient can be shown."""
    if gradient.grid is None or not gradient.shape or len(gradient.shape) > 2:
        return False
    sizes = zip(reversed(gradient.shape), reversed(CORNER), strict=False)
    return all(size and size <= room for size, room in sizes)


def _brief(gradients: _Named) -> tuple[Inline, ...]:
    pieces: list[Inline] = []
    for name, gradient in gradients[:2]:
        pieces += [", ", code(name), GAP, *phrases.value(gradient, "gradient")]
    if len(gradients) > 2:
        pieces.append(", …")
    return tuple(pieces[1:]) or (code("None", "alert"),)
