"""What stands for a bare tensor, variable, tape or function at the end of a cell."""

from __future__ import annotations

from tfnb._src.snapshots.records import Snapshot, TensorSnapshot
from tfnb.notebook._views import links, wording
from tfnb.notebook._views.parts import GAP, Paragraph, Part, muted, stack
from tfnb.notebook._views.tabs import graph, phrases, slicing, tape, tensors


def describe(snapshot: Snapshot) -> Part:
    """Describes the one thing in a snapshot."""
    if snapshot.tapes:
        return tape.in_brief(snapshot.tapes[0], links.Ops(snapshot))
    if snapshot.graphs:
        return graph.traces(snapshot.graphs)
    return _tensor(snapshot.tensors[0])


def _tensor(tensor: TensorSnapshot) -> Part:
    title = tensors.title(tensor)
    device = "" if tensor.device.endswith("CPU:0") else wording.device(tensor.device)
    if tensor.kind == "parallel":
        parts = (stack(Paragraph(muted(p.name)), slicing.describe(p)) for p in tensor.parts[:8])
        return stack(Paragraph(title), *parts)
    if tensor.shape == () or tensor.grid is None:
        value = phrases.value(tensor, "strong")
        return Paragraph((*value, GAP * 2, *title, GAP, muted(device)))
    is_large = tensor.nbytes > 400 and not phrases.is_tiny(tensor)
    notes = phrases.dotted((wording.size(tensor.nbytes) if is_large else "", device))
    figures = (GAP * 2, phrases.histogram(tensor), GAP * 2, *tensors.spread(tensor))
    return stack(
        Paragraph((*title, GAP, muted(notes), *(figures if is_large else ()))),
        slicing.describe(tensor),
    )
