"""Ops of this family that TensorFlow also offers directly under tf, with their raw arguments."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import reshape, shape
from tfnb._src.library.nn.convolution import conv1d, conv2d, conv3d
from tfnb._src.library.nn.sizes import axis_sizes, check_shapes, refusal
from tfnb._src.ops.convolution import Conv2DBackpropFilter, Conv2DBackpropInput
from tfnb._src.ops.patches import ExtractImagePatches
from tfnb._src.ops.random_state import RandomIndexShuffle


def conv(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    explicit_paddings: Any = (),
    data_format: str = "CHANNELS_LAST",
    dilations: Any = (),
    batch_dims: int = 1,
    groups: int = 1,
    name: str | None = None,
) -> Tensor:
    """Convolution in 1 to 3 dimensions. `strides` has an item for the batch and for each axis.

    >>> tf.conv(tf.ones([1, 5, 4]), tf.ones([2, 2, 6]), [1, 1, 1], "VALID", groups=2).shape
    TensorShape([1, 4, 6])
    """
    input, filter, count = convert_to_tensor(input), convert_to_tensor(filter), len(strides) - 2
    if count not in (1, 2, 3) or data_format not in ("CHANNELS_FIRST", "CHANNELS_LAST"):
        raise refusal("Expected 3 to 5 `strides`, and 'CHANNELS_FIRST' or 'CHANNELS_LAST'.")
    is_first, axes = data_format == "CHANNELS_FIRST", "DHW"[-count:]
    sizes = [None] * (batch_dims + count + 1)
    sizes[batch_dims if is_first else -1] = filter.shape[-2] and filter.shape[-2] * groups
    check_shapes(input=(input, sizes))
    pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=True))
    form = f"NC{axes}" if is_first else f"N{axes}C"
    convolve = [conv1d, conv2d, conv3d][count - 1]
    return convolve(
        input,
        filter,
        strides,
        pairs if padding == "EXPLICIT" else padding,
        form,
        dilations or None,
        name,
    )


def conv2d_backprop_input_v2(
    input: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Any = (),
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `tf.nn.conv2d` for its input, of which only the shape is read."""
    attrs = {"strides": strides, "padding": padding, "explicit_paddings": explicit_paddings}
    return Conv2DBackpropInput(
        shape(input),
        filter,
        out_backprop,
        data_format=data_format,
        dilations=dilations,
        name=name,
        **attrs,
    )


def conv2d_backprop_filter_v2(
    input: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Any = (),
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `tf.nn.conv2d` for its filters, of which only the shape is read."""
    attrs = {"strides": strides, "padding": padding, "explicit_paddings": explicit_paddings}
    return Conv2DBackpropFilter(
        input,
        shape(filter),
        out_backprop,
        data_format=data_format,
        dilations=dilations,
        name=name,
        **attrs,
    )


def extract_volume_patches(
    input: Any, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """`tf.image.extract_patches` for volumes. The sizes are [1, planes, rows, columns, 1].

    >>> tf.extract_volume_patches(tf.ones([1, 4, 4, 4, 3]), [1, 2, 2, 2, 1], [1] * 5, "VALID").shape
    TensorShape([1, 3, 3, 3, 24])
    """
    volumes = convert_to_tensor(input)
    check_shapes(input=(volumes, [None] * 5))
    if len(ksizes) != 5 or len(strides) != 5:
        raise refusal("`ksizes` and `strides` must have 5 items each.")
    batch, depth, *plane = axis_sizes(volumes, 5)
    attrs: dict[str, Any] = {"rates": (1, 1, 1, 1), "padding": padding}
    # First within each plane, and then through the planes.
    flat = ExtractImagePatches(
        reshape(volumes, [batch * depth, *plane]),
        ksizes=(ksizes[0], *ksizes[2:]),
        strides=(strides[0], *strides[2:]),
        **attrs,
    )
    _, rows, columns, size = axis_sizes(flat, 4)
    deep = ExtractImagePatches(
        reshape(flat, [batch, depth, rows * columns, size]),
        ksizes=(1, ksizes[1], 1, 1),
        strides=(1, strides[1], 1, 1),
        **attrs,
    )
    _, planes, _, size = axis_sizes(deep, 4)
    return reshape(deep, [batch, planes, rows, columns, size], name=name)


def random_index_shuffle(
    index: Any, seed: Any, max_index: Any, rounds: int = 4, name: str | None = None
) -> Tensor:
    """`tf.random.experimental.index_shuffle`, with a seed of three integers."""
    return RandomIndexShuffle(index, seed, max_index, rounds=rounds, name=name)
