"""Convolutions, and their transposes."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.nn.window_arguments import Layout
from tfnb._src.ops.convolution import Conv2D, Conv2DBackpropInput
from tfnb._src.ops.measuring import shape_of
from tfnb._src.ops.reshaping import ExpandDims, Reshape


def _convolve(
    layout: Layout, input: Any, filters: Any, strides: Any, padding: Any, dilations: Any, name: str
) -> Tensor:
    attrs = layout.attributes(strides, padding)
    attrs["dilations"] = layout.per_axis(dilations, "dilations")

    def convolve(images: Tensor) -> Tensor:
        weights = convert_to_tensor(filters, dtype_hint=images.dtype)
        if layout.dimensions == 1:
            weights = ExpandDims(weights, 0)
        rank = images.shape.rank
        if rank is None or rank <= 4:
            return Conv2D(images, weights, name=name, **attrs)
        sizes = _sizes(images, rank)
        flat = Conv2D(Reshape(images, [-1, *sizes[-3:]]), weights, name=name, **attrs)
        return Reshape(flat, sizes[:-3] + _sizes(flat, 4)[1:])

    return layout.on_images(convolve, input)


def _sizes(x: Tensor, rank: int) -> list[Any]:
    shape = shape_of(x)
    return [shape[axis] for axis in range(rank)]


@overloadable
def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides filters over a batch of images, and takes their dot products with what they cover.

    Args:
        input: Images, after one or more batch axes.
        filters: Shaped (height, width, input channels, output channels). If the images have a
            multiple of those input channels, each group of them gets its own share of filters.
        strides: How far the window moves: one number, two, or one for each axis.
        padding: "VALID" for none, "SAME" for enough zeros to keep the size at stride 1, or the
            amounts before and after each axis.
        data_format: "NHWC" if the channels come last, or "NCHW".
        dilations: How far apart the filter's elements lie, in the same forms as `strides`.
        name: The name of the node.

    >>> tf.nn.conv2d(tf.ones([1, 2, 3, 1]), tf.ones([2, 2, 1, 1]), 1, "SAME").numpy()[0, :, :, 0]
    array([[4., 4., 2.],
           [2., 2., 1.]], dtype=float32)
    """
    layout = Layout(2, data_format)
    return _convolve(layout, input, filters, strides, padding, dilations, name or "Conv2D")


@overloadable
def conv1d(
    input: Any,
    filters: Any,
    stride: Any,
    padding: Any,
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`conv2d` for sequences. Filters are shaped (width, input channels, output channels).

    >>> tf.nn.conv1d([[[1.0], [2.0], [4.0]]], [[[-1.0]], [[1.0]]], 1, "VALID").numpy().ravel()
    array([1., 2.], dtype=float32)
    """
    layout = Layout(1, data_format)
    return _convolve(layout, input, filters, stride, padding, dilations, name or "conv1d")


@overloadable
def conv2d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Runs `conv2d` backward: each pixel adds its multiple of the filters to a larger image.

    Filters are shaped (height, width, output channels, input channels). With strides, images of
    several sizes convolve to the same one, so `output_shape` must say which is meant.

    >>> tf.nn.conv2d_transpose([[[[3.0]]]], tf.ones([1, 2, 1, 1]), [1, 1, 2, 1], 2).numpy().ravel()
    array([3., 3.], dtype=float32)
    """
    layout = Layout(2, data_format)
    attrs = layout.attributes(strides, padding)
    attrs["dilations"] = layout.per_axis(dilations, "dilations")
    return Conv2DBackpropInput(
        output_shape, filters, input, name=name or "conv2d_transpose", **attrs
    )
