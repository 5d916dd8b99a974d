"""What a tensor of a mapped function is while the whole batch runs.

If it is the same for every row, it is one plain payload. Otherwise it is `Rows`.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from tfnb._src.core import payloads


class Rows:
    """A payload for each row: stacked into one tensor, in a list, or both.

    Only a list can hold strings, handles, or rows of different shapes.
    """

    @functools.cached_property
    def items(self) -> Sequence[Any]:
        assert self.stacked is not None
        return self.stacked.unbind()

    @functools.cached_property
    def stacked(self) -> torch.Tensor | None:
        fits = isinstance(self.items[0], torch.Tensor) and have_one_shape(self.items)
        return torch.stack(list(self.items)) if fits else None


def have_one_shape(items: Sequence[Any]) -> bool:
    return len({item.shape for item in items}) == 1


def from_items(items: Sequence[Any]) -> Any:
    if all(item is items[0] for item in items):
        return items[0]
    rows = Rows()
    rows.items = items
    return rows


def from_stacked(stacked: Any) -> Any:
    """The rows along the first axis. If that is only a broadcast, they are one shared payload.

    That is how the weights that a forward pass hands to its backward pass stay shared.
    """
    if isinstance(stacked, np.ndarray):
        return from_items([payloads.strings(row) for row in stacked])
    if len(stacked) == 1 or stacked.stride(0) == 0:
        return stacked[0]
    rows = Rows()
    rows.stacked = stacked
    return rows


def as_items(value: Any, count: int) -> Sequence[Any]:
    return value.items if type(value) is Rows else [value] * count


def as_stacked(value: Any, count: int) -> Any:
    """One payload, with the rows along a new first axis."""
    if isinstance(value, torch.Tensor):
        return value.expand(count, *value.shape)
    if type(value) is Rows and value.stacked is not None:
        return value.stacked
    return joined([item[None] for item in as_items(value, count)])


def joined(parts: Sequence[Any]) -> Any:
    """Stacks of rows, end to end."""
    if len(parts) == 1:
        return parts[0]
    shapes = dict.fromkeys(tuple(part.shape[1:]) for part in parts)
    if len(shapes) > 1:
        first, second, *_ = map(list, shapes)
        raise ValueError(f"A result has shape {first} for one row, but {second} for another")
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else torch.cat(list(parts))
