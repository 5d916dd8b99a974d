"""The values of a tensor as a shaded grid."""

from __future__ import annotations

import math

from tfnb._src.snapshots.records import TensorSnapshot
from tfnb.notebook._views import wording
from tfnb.notebook._views.parts import Matrix, Part, remark, stack


def describe(tensor: TensorSnapshot, max_rows: int, max_columns: int) -> Part | None:
    """Returns the top left corner of a tensor, saying which slice it is unless it is the whole."""
    if tensor.dropped and tensor.grid is None:
        return remark("The values were dropped to stay under the memory cap.")
    grid = tensor.grid
    if grid is None or not grid.texts or not grid.texts[0]:
        return None
    texts = tuple(
        tuple(wording.clip(text, 24) for text in row[:max_columns]) for row in grid.texts[:max_rows]
    )
    if grid.numbers is None:
        numbers = [(0.0,) * len(row) for row in texts]
    else:
        numbers = [row[:max_columns] for row in grid.numbers[:max_rows]]
    scale = max((abs(x) for row in numbers for x in row if math.isfinite(x)), default=0) or 1
    shades = tuple(
        tuple(round(x / scale, 2) if math.isfinite(x) else None for x in row) for row in numbers
    )
    corner = _corner(tensor, grid.index, len(texts), len(texts[0]))
    return stack(Matrix(texts, shades), remark(corner))


def _corner(tensor: TensorSnapshot, index: tuple[int, ...], rows: int, columns: int) -> str:
    if not tensor.shape:
        return ""
    shown = (rows, columns)[-len(tensor.shape) :]
    slices = [
        ":" if part == whole else f":{part}"
        for part, whole in zip(shown, tensor.shape[-2:], strict=True)
    ]
    if not index and set(slices) == {":"}:
        return ""
    return f"Showing [{', '.join([*map(str, index), *slices])}] of {wording.shape(tensor.shape)}"
