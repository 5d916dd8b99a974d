"""The few ops that can do a whole batch in one plain call, where `torch.vmap` is slow or unable.

A shortcut returns each output with the rows stacked, or None if it does not apply.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch

from tfnb._src.control.rows import Rows, as_stacked
from tfnb._src.ops import shape_rules

if TYPE_CHECKING:
    from tfnb._src.control.vectorizing import Batch, Step


def _broadcasting(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    """An elementwise op takes the batch as one more axis to broadcast along."""
    rank = max(as_stacked(x, batch.count).ndim for x in values) - 1

    def aligned(stacked: Any) -> torch.Tensor:
        return stacked[(slice(None),) + (None,) * (rank + 1 - stacked.ndim)]

    return step.call([aligned(x.stacked) if type(x) is Rows else x for x in values], batch.device)


def _matching(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    return step.call([as_stacked(x, batch.count) for x in values], batch.device)


def _with_row_numbers(indices: Any, count: int) -> torch.Tensor:
    """Each row's coordinates, as coordinates in the whole batch."""
    stacked = as_stacked(indices, count)
    numbers = torch.arange(count, dtype=stacked.dtype, device=stacked.device)
    column = numbers.reshape(-1, *[1] * (stacked.ndim - 1)).expand(*stacked.shape[:-1], 1)
    return torch.cat([column, stacked], -1)


def _gathering(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    params, indices = values
    if type(params) is not Rows:
        return step.call([params, indices.stacked], batch.device)
    return step.call([params.stacked, _with_row_numbers(indices, batch.count)], batch.device)


def _scattering(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    indices, updates, shape = values
    inputs = [_with_row_numbers(indices, batch.count), as_stacked(updates, batch.count)]
    return step.call([*inputs, _batched(shape, batch)], batch.device)


def _batched(shape: torch.Tensor, batch: Batch) -> torch.Tensor:
    return torch.cat([shape.new_tensor([batch.count]), shape])


def _drawing(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    """A random op draws for every row at once."""
    shape, *bounds = values
    return step.call([_batched(shape, batch), *bounds], batch.device)


def _looking_up(step: Step, values: list[Any], batch: Batch) -> Sequence[Any]:
    """A variable's rows are gathered with indices of any rank."""
    variable, indices = values
    return step.call([variable, indices.stacked], batch.device)


def _example_by_example(step: Step, values: list[Any], batch: Batch) -> Sequence[Any] | None:
    """An op that has a batch axis of its own takes the rows' batches end to end."""
    stacks = [as_stacked(x, batch.count) for x in values]
    sizes = stacks[0].shape[:2]
    if any(x.shape[:2] != sizes for x in stacks):
        return None
    return [
        y.unflatten(0, sizes) for y in step.call([x.flatten(0, 1) for x in stacks], batch.device)
    ]


# By the type of an op, or for a whole family by its shape rule.
SHORTCUTS: dict[Any, Callable[[Step, list[Any], Batch], Sequence[Any] | None]] = {
    shape_rules.broadcast: _broadcasting,
    shape_rules.matching: _matching,
    "GatherNd": _gathering,
    "ScatterNd": _scattering,
    "RandomUniform": _drawing,
    "RandomUniformInt": _drawing,
    "RandomStandardNormal": _drawing,
    "TruncatedNormal": _drawing,
    "ResourceGather": _looking_up,
    "SparseSoftmaxCrossEntropyWithLogits": _example_by_example,
}


def _summed_products(step: Step, values: list[Any], batch: Batch) -> torch.Tensor:
    a, b = (as_stacked(x, batch.count) for x in values)
    inner = [0, 1 if step.attrs["transpose_a"] else 2], [0, 2 if step.attrs["transpose_b"] else 1]
    return torch.tensordot(a, b, inner)


def _summed_segments(step: Step, values: list[Any], batch: Batch) -> torch.Tensor:
    data, ids = (as_stacked(x, batch.count) for x in values[:2])
    return step.call([data, ids, values[2]], batch.device)[0]


# These give the sum over the rows. They make the gradients of weights and of embedding tables,
# which would otherwise take the memory of a whole table for each row.
SUMMING_SHORTCUTS: dict[str, Callable[[Step, list[Any], Batch], torch.Tensor]] = {
    "MatMul": _summed_products,
    "UnsortedSegmentSum": _summed_segments,
}
