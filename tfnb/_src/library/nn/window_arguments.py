"""From the many ways to describe a sliding window to the attributes of the 2-D ops.

A window in one dimension is run as one in two, on images of height 1.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.reshaping import ExpandDims, Squeeze

_FORMATS_1D = {"NWC": "NHWC", "NHWC": "NHWC", "NCW": "NCHW", "NCHW": "NCHW"}


class Layout:
    """Where the channels are, for windows in one or two dimensions."""

    def __init__(self, dimensions: int, data_format: str | None) -> None:
        self.dimensions = dimensions
        self.data_format = data_format or "NHWC"
        if dimensions == 1:
            if self.data_format not in _FORMATS_1D:
                raise ValueError(f"`data_format` must be 'NWC' or 'NCW', not {data_format!r}.")
            self.data_format = _FORMATS_1D[self.data_format]
        self.channels_first = self.data_format.startswith("NC")
        self.height_axis = -2 if self.channels_first else -3

    def with_height(self, items: list[Any], height: Any) -> list[Any]:
        """One item for each axis of the caller's tensor, as one for each axis of an image."""
        if self.dimensions == 2:
            return items
        split = self.height_axis + 1
        return [*items[:split], height, *items[split:]]

    def per_axis(self, value: Any, name: str) -> tuple[int, ...]:
        """Sizes or strides, given as one for all, one a spatial axis, or one for every axis."""
        count = self.dimensions
        if value is None or not getattr(value, "ndim", hasattr(value, "__len__")):
            value = [1 if value is None else value]
        items = [operator.index(item) for item in value]
        if len(items) in (1, count):
            items *= count // len(items)
            items = [1, 1, *items] if self.channels_first else [1, *items, 1]
        elif len(items) != count + 2:
            raise ValueError(f"`{name}` must have 1, {count} or {count + 2} items, not {value}.")
        return tuple(self.with_height(items, 1))

    def attributes(self, strides: Any, padding: Any) -> dict[str, Any]:
        """The attributes that all the ops have."""
        attrs = {"strides": self.per_axis(strides, "strides"), "data_format": self.data_format}
        if isinstance(padding, (str, bytes)):
            if padding == "EXPLICIT":
                raise ValueError("For explicit `padding`, give a pair of amounts for each axis.")
            return attrs | {"padding": padding}
        is_list = isinstance(padding, (list, tuple)) and len(padding) == self.dimensions + 2
        if not is_list or not all(isinstance(p, (list, tuple)) and len(p) == 2 for p in padding):
            raise ValueError(
                f"`padding` must be 'SAME', 'VALID' or a pair for each axis, not {padding!r}."
            )
        pairs = self.with_height(list(padding), (0, 0))
        amounts = tuple([operator.index(amount) for pair in pairs for amount in pair])
        return attrs | {"padding": "EXPLICIT", "explicit_paddings": amounts}

    def on_images(self, function: Callable[[Tensor], Tensor], input: Any) -> Tensor:
        """Applies a function of images to the caller's tensor."""
        input = convert_to_tensor(input)
        if self.dimensions == 2:
            return function(input)
        result = function(ExpandDims(input, self.height_axis))
        return Squeeze(result, squeeze_dims=(self.height_axis,))
