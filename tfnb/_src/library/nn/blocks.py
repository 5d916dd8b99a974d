"""Trading blocks of pixels for channels."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import reshape, transpose
from tfnb._src.library.nn.sizes import axis_sizes, check_shapes, refusal


def _channels_last(input: Any, block_size: int, data_format: str) -> Tensor:
    input = convert_to_tensor(input)
    check_shapes(input=(input, [None] * 4))
    if block_size < 2 or data_format not in ("NHWC", "NCHW"):
        raise refusal("`block_size` must be at least 2, and `data_format` 'NHWC' or 'NCHW'.")
    return transpose(input, [0, 2, 3, 1]) if data_format == "NCHW" else input


def _divided(size: Any, divisor: int, what: str) -> Any:
    if isinstance(size, int) and size % divisor:
        raise refusal(f"The {what}, {size}, must be a multiple of {divisor}.")
    return size // divisor


def _regrouped(
    images: Tensor, split: list[Any], joined: list[Any], data_format: str, name: str | None
) -> Tensor:
    result = reshape(transpose(reshape(images, split), [0, 1, 3, 2, 4, 5]), joined, name=name)
    return transpose(result, [0, 3, 1, 2]) if data_format == "NCHW" else result


@overloadable
def space_to_depth(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Makes one pixel of each square block, with the channels of all its pixels.

    >>> tf.nn.space_to_depth([[[[1], [2]], [[3], [4]]]], 2).numpy()
    array([[[[1, 2, 3, 4]]]], dtype=int32)
    """
    images, side = _channels_last(input, block_size, data_format), block_size
    batch, height, width, channels = axis_sizes(images, 4)
    rows, columns = _divided(height, side, "height"), _divided(width, side, "width")
    joined = [batch, rows, columns, channels * side * side]
    return _regrouped(
        images, [batch, rows, side, columns, side, channels], joined, data_format, name
    )


@overloadable
def depth_to_space(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """The reverse of `space_to_depth`, which is also called pixel shuffle.

    >>> tf.nn.depth_to_space(tf.ones([1, 5, 5, 12]), 2).shape
    TensorShape([1, 10, 10, 3])
    """
    images, side = _channels_last(input, block_size, data_format), block_size
    batch, height, width, depth = axis_sizes(images, 4)
    channels = _divided(depth, side * side, "number of channels")
    joined = [batch, height * side, width * side, channels]
    return _regrouped(
        images, [batch, height, width, side, side, channels], joined, data_format, name
    )
