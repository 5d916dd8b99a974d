"""`tensor[...]`, and the functions that take a part of a tensor by its bounds."""

from __future__ import annotations

import builtins
import numbers
from typing import Any

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.tensor import EagerTensor, Operand, Tensor
from tfnb._src.ops.slicing import StridedSlice

newaxis = None

_INDEX_TYPES = dtypes.INDEX | {dtypes.int16}


def getitem(tensor: Any, key: Any) -> Tensor:
    """Indexes as NumPy does with integers, slices, `...` and `tf.newaxis`, or with one mask.

    >>> tf.constant([[1, 2, 3], [4, 5, 6]])[-1, ::-2, tf.newaxis].numpy().tolist()
    [[6], [4]]
    """
    if type(tensor) is not EagerTensor:
        tensor = convert_to_tensor(tensor)
    if type(key) is int and type(tensor) is EagerTensor:
        return StridedSlice(tensor, [key], [key + 1], [1], shrink_axis_mask=1, name="strided_slice")
    bounds, masks = encode_key(key)
    return StridedSlice(tensor, *bounds, name="strided_slice", **masks)


def encode_key(key: Any) -> tuple[list[Any], dict[str, int]]:
    """A key as the inputs `begin`, `end` and `strides` of StridedSlice, and its masks."""
    begin, end, strides = bounds = [], [], []
    begin_mask = end_mask = ellipsis_mask = new_axis_mask = shrink_axis_mask = 0
    bit = 1
    for item in key if isinstance(key, (tuple, list)) else (key,):
        start, stop, step = 0, 0, 1
        if type(item) is builtins.slice:
            if item.start is None:
                begin_mask |= bit
            else:
                start = _index(item.start)
            if item.stop is None:
                end_mask |= bit
            else:
                stop = _index(item.stop)
            if item.step is not None:
                step = _index(item.step)
        elif item is ...:
            ellipsis_mask |= bit
        elif item is None:
            new_axis_mask |= bit
        else:
            shrink_axis_mask |= bit
            start = _index(item)
            stop = start + 1
        begin.append(start)
        end.append(stop)
        strides.append(step)
        bit <<= 1
    masks = {
        "begin_mask": begin_mask,
        "end_mask": end_mask,
        "ellipsis_mask": ellipsis_mask,
        "new_axis_mask": new_axis_mask,
        "shrink_axis_mask": shrink_axis_mask,
    }
    return list(bounds), masks


def _index(item: Any) -> Any:
    if type(item) is int:
        return item
    if isinstance(item, numbers.Integral):
        return int(item)
    if isinstance(item, (Operand, np.ndarray)):
        index = convert_to_tensor(item)
        if index.dtype in _INDEX_TYPES and index.shape.rank in (0, None):
            return index
    raise TypeError(
        f"Cannot index with {item!r}: only integers, slices, `...`, tf.newaxis and scalar integer "
        "tensors will do. To pick by a list of indices, use tf.gather or tf.gather_nd."
    )
