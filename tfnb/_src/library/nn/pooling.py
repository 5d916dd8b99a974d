"""Shrinking images and sequences by summarising each window."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.nn.window_arguments import Layout
from tfnb._src.ops.pooling import AvgPool, MaxPool


def _pool(
    op: OpDef, layout: Layout, input: Any, ksize: Any, strides: Any, padding: Any, name: str
) -> Tensor:
    if op is AvgPool and isinstance(padding, (list, tuple)):
        raise TypeError(f"To average, `padding` must be 'SAME' or 'VALID', not {padding!r}.")
    attrs = layout.attributes(strides, padding)
    attrs["ksize"] = layout.per_axis(ksize, "ksize")
    return layout.on_images(lambda images: op(images, name=name, **attrs), input)


def _layout_of(input: Tensor, data_format: str | None) -> Layout:
    rank = input.shape.rank
    if rank is None and data_format is not None:
        rank = len(data_format)
    if rank == 5:
        raise NotImplementedError("`input` has rank 5, and pooling in 3 dimensions is missing.")
    if rank not in (3, 4):
        raise ValueError(f"`input` must have rank 3 or 4, and has the shape {input.shape}.")
    return Layout(rank - 2, data_format)


@overloadable
def max_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The largest value in each window of a batch of images.

    `ksize` is the window's size, and the other arguments are those of `conv2d`. Of equal values,
    the first gets the whole gradient.

    >>> tf.nn.max_pool2d([[[[1], [2]], [[4], [3]]]], 2, 2, "VALID").numpy()
    array([[[[4]]]], dtype=int32)
    """
    layout = Layout(2, data_format)
    return _pool(MaxPool, layout, input, ksize, strides, padding, name or "MaxPool2d")


@overloadable
def max_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool2d` for a batch of sequences.

    >>> tf.nn.max_pool1d([[[1], [3], [2]]], 2, 2, "SAME").numpy().ravel()
    array([3, 2], dtype=int32)
    """
    layout = Layout(1, data_format)
    return _pool(MaxPool, layout, input, ksize, strides, padding, name or "MaxPool1d")


@overloadable
def max_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`max_pool1d` or `max_pool2d`, according to the rank of the input.

    >>> tf.nn.max_pool(tf.ones([8, 28, 28, 3]), 2, 2, "VALID").shape
    TensorShape([8, 14, 14, 3])
    """
    input = convert_to_tensor(input)
    layout = _layout_of(input, data_format)
    return _pool(MaxPool, layout, input, ksize, strides, padding, name or "MaxPool")


@overloadable
def avg_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a batch of images. At the edges, padding does not count.

    >>> tf.nn.avg_pool2d([[[[1.0], [3.0], [8.0]]]], 2, 2, "SAME").numpy().ravel()
    array([2., 8.], dtype=float32)
    """
    layout = Layout(2, data_format)
    return _pool(AvgPool, layout, input, ksize, strides, padding, name or "AvgPool2d")


@overloadable
def avg_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """`avg_pool2d` for a batch of sequences.

    >>> tf.nn.avg_pool1d([[[1.0], [3.0], [8.0]]], 2, 1, "VALID").numpy().ravel()
    array([2. , 5.5], dtype=float32)
    """
    layout = Layout(1, data_format)
    return _pool(AvgPool, layout, input, ksize, strides, padding, name or "AvgPool1d")


@overloadable
def avg_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`avg_pool1d` or `avg_pool2d`, according to the rank of the input.

    >>> tf.nn.avg_pool(tf.ones([8, 10, 3]), 2, 2, "VALID").shape
    TensorShape([8, 5, 3])
    """
    input = convert_to_tensor(input)
    layout = _layout_of(input, data_format)
    return _pool(AvgPool, layout, input, ksize, strides, padding, name or "AvgPool")
