"""The pictures of a tape: its graph with the gradients on it, and their size by depth."""

from __future__ import annotations

import math
from dataclasses import replace

from tfnb._src.snapshots.records import TapeSnapshot, TensorSnapshot
from tfnb.notebook._views import drawing, links, wording
from tfnb.notebook._views.drawing.folding import Tree
from tfnb.notebook._views.drawing.grouping import nodes_of
from tfnb.notebook._views.drawing.outline import outline
from tfnb.notebook._views.parts import Chart, Heading, Level, Part, Text, muted, remark, stack
from tfnb.notebook._views.tabs import backward, phrases
from tfnb.notebook._views.tabs.tape_names import TapeNames

MIN_DEPTH = 4


def graph(tape: TapeSnapshot, names: TapeNames, ops: links.Ops) -> Part:
    """Draws the tape. Each gradient appears in its box at the step that completes it."""
    rows = {row.op: row for row in tape.rows}
    steps = [step for step in tape.steps[: backward.MAX_STEPS] if step.op in rows]
    gradients = {x.serial: g for x, g in tape.gradients if g is not None}
    completed, passes = {}, {}
    for number, step in enumerate(steps):
        given, results = backward.sides(tape, step, rows[step.op])
        gradients |= {x.serial: g for x, g in (results if tape.is_forward else given)}
        completed |= {x.serial: number for x, _ in results}
        passes |= {(x.serial, step.op): number for x, _ in (given if tape.is_forward else results)}

    tree = Tree(tape.graph, is_flat=True)
    picture = outline(tree, (), tree.is_small())
    inputs = {x.serial: x for row in tape.rows for x in row.inputs}
    serials = []
    for box in picture.boxes:
        (node,) = nodes_of(box.member)
        row = None if node.op is None else rows.get(node.op)
        tensor = row.outputs[0] if row and row.outputs else inputs.get(node.tensor or 0)
        serials.append(tensor.serial if tensor else 0)
        box.state = "faded" if row and row.skipped_because else ""
        if tensor is None or box.role == "tiny":
            continue
        box.label = box.label or names.of(tensor)
        box.value = _words(tensor) if tensor.shape == () else ""
        if tensor.serial in gradients:
            box.gradient = f"∂ {_words(gradients[tensor.serial])}"
            box.step = completed.get(tensor.serial, 0)
    picture.arrows = [
        replace(a, step=passes.get((serials[a.start], nodes_of(picture.boxes[a.end].member)[0].op)))  # type: ignore[arg-type]
        for a in picture.arrows
    ]
    drawn = drawing.draw(picture, ops, steps=tuple(f"op:{step.op}" for step in steps))
    return stack(drawn, remark(picture.omissions()))


def _words(tensor: TensorSnapshot) -> str:
    return "".join(
        piece.text if isinstance(piece, Text) else " " for piece in phrases.value(tensor)
    )


def sizes_by_depth(tape: TapeSnapshot, names: TapeNames, ops: links.Ops) -> Part | None:
    """Charts the largest gradient at each distance from the target, on a scale of powers of ten."""
    rows = {row.op: row for row in tape.rows}
    depths: dict[int, int] = {}
    largest: dict[int, tuple[float, str, int]] = {}
    for step in (step for step in tape.steps if step.op in rows and not tape.is_forward):
        given, results = backward.sides(tape, step, rows[step.op])
        depth = max((depths.get(x.serial, 0) for x, _ in given), default=0)
        depths |= {x.serial: max(depths.get(x.serial, 0), depth + 1) for x, _ in results}
        for tensor, gradient in given:
            if gradient.statistics is not None:
                found = _size(gradient), names.gradient(tensor), step.op
                largest[depth] = max(largest.get(depth, found), found)
    powers = [math.log10(size) for size, _, _ in largest.values() if 0 < size < math.inf]
    if len(largest) < MIN_DEPTH or not powers or tape.rows_left_out:
        return None
    low, high = math.ceil(min(powers)) - 1, math.ceil(max(powers))

    def height(size: float) -> float | None:
        if size == math.inf:
            return None
        return round((math.log10(size) - low) / (high - low), 3) if size else 0.0

    levels = tuple(
        Level(height(size), f"depth {depth}: {name} {wording.number(size)}", ops.keys(op))
        for depth, (size, name, op) in sorted(largest.items())
    )
    scale = (f"1e{power}" if abs(power) > 3 else f"{10**power:g}" for power in (high, low))
    return stack(
        Heading(muted("gradient size by depth (root mean square)")),
        Chart(levels, *scale, start=names.target, end=f"{len(levels) - 1} ops back"),  # type: ignore[misc]
    )


def _size(gradient: TensorSnapshot) -> float:
    assert gradient.statistics is not None
    if phrases.faults(gradient):
        return math.inf
    return math.hypot(gradient.statistics.mean or 0, gradient.statistics.deviation or 0)
