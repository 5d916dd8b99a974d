"""Convolution in two dimensions. It and its two gradients are each other's gradients.

Filters have the shape (height, width, input channels of one group, output channels).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import FLOATING
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.gradient_rule import Needs
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, Int32, T
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops import windows
from tfnb._src.ops.measuring import shape_of
from tfnb._src.ops.windows import (
    Ints,
    Pair,
    Sliding,
    from_torch,
    in_format,
    in_torch_order,
    to_torch,
)


class _Plan(NamedTuple):
    """One convolution in torch's terms."""

    sliding: Sliding
    strides: Pair
    dilations: Pair
    groups: int
    output: tuple[int, ...]

    def backward(self, upstream: Any, padded: Any, weight: Any, wanted: int) -> torch.Tensor:
        """The gradient of the input (0) or of the weight (1), from torch's own kernel."""
        geometry = (self.strides, self.sliding.padding, self.dilations, False, (0, 0), self.groups)
        mask = (wanted == 0, wanted == 1, False)
        backward = torch.ops.aten.convolution_backward.default
        return backward(upstream, padded, weight, None, *geometry, mask)[wanted]


def _groups(channels: int, per_group: int, filters: int | None) -> int:
    if not per_group or channels % per_group:
        raise ValueError(f"The input has {channels} channels, and the filters expect {per_group}")
    groups = channels // per_group
    if groups and (filters or 0) % groups:
        raise ValueError(f"{filters} filters cannot be shared among {groups} groups of channels")
    return groups


def _span(size: int | None, dilation: int) -> Any:
    return None if size is None else (size - 1) * dilation + 1


def _plan(
    input_sizes: Sequence[int],
    filter_sizes: Sequence[int],
    strides: Ints,
    padding: str,
    explicit: Ints,
    data_format: str,
    dilations: Ints,
) -> _Plan:
    batch, channels, height, width = in_torch_order(input_sizes, data_format)
    rows, columns, per_group, filters = filter_sizes
    steps = windows.spatial(strides, data_format, "strides")
    gaps = windows.spatial(dilations, data_format, "dilations")
    spans = _span(rows, gaps[0]), _span(columns, gaps[1])
    sliding = windows.sliding((height, width), spans, steps, padding, explicit, data_format)
    groups = _groups(channels, per_group, filters)
    return _Plan(sliding, steps, gaps, groups, (batch, filters, *sliding.output))


def _as_weight(filter: torch.Tensor) -> torch.Tensor:
    return filter.permute(3, 2, 0, 1)


def _checked_upstream(out_backprop: torch.Tensor, plan: _Plan, data_format: str) -> torch.Tensor:
    upstream = to_torch(out_backprop, data_format)
    if upstream.shape != plan.output:
        wanted, given = in_format(plan.output, data_format), list(out_backprop.shape)
        raise ValueError(f"The convolution gives the shape {wanted}, and not {given}")
    return upstream


@op(T=FLOATING | {dtypes.int32})
def Conv2D(
    input: T,
    filter: T,
    *,
    strides: Ints,
    padding: str,
    explicit_paddings: Ints = (),
    data_format: str = "NHWC",
    dilations: Ints = (1, 1, 1, 1),
) -> T:
    """Slides each filter over a batch of images, and takes its dot product with what it covers."""
    attrs = strides, padding, explicit_paddings, data_format, dilations
    plan = _plan(input.shape, filter.shape, *attrs)
    if not filter.numel():
        raise ValueError("The filters cannot be empty")
    if 0 in plan.output or not input.numel():
        return input.new_zeros(in_format(plan.output, data_format))
    images, weight = plan.sliding.pad(to_torch(input, data_format)), _as_weight(filter)
    geometry = plan.strides, plan.sliding.padding, plan.dilations, plan.groups
    return from_torch(torch.conv2d(images, weight, None, *geometry), data_format)


@Conv2D.kernel_for([dtypes.int32])
def _(input: torch.Tensor, filter: torch.Tensor, **attrs: Any) -> torch.Tensor:
    # torch convolves integers only on the CPU, and with dilation only as int64.
    return Conv2D.kernel(input.cpu().long(), filter.cpu().long(), **attrs).to(input)


@Conv2D.shape
def _(input: TensorShape, filter: TensorShape, *, data_format: str, **attrs: Any) -> list[Any]:
    batch, channels, *sizes = in_torch_order(input.with_rank(4).as_list(), data_format)
    *window, per_group, filters = filter.with_rank(4)
    if channels is not None and per_group is not None:
        _groups(channels, per_group, filters)
    gaps = windows.spatial(attrs["dilations"], data_format, "dilations", strict=False)
    spans = [_span(size, gap) for size, gap in zip(window, gaps, strict=True)]
    sizes = windows.output_sizes(sizes, spans, data_format, attrs)
    return in_format([batch, filters, *sizes], data_format)


@op(T=FLOATING)
def Conv2DBackpropInput(
    input_sizes: Host[Int32],
    filter: T,
    out_backprop: T,
    *,
    strides: Ints,
    padding: str,
    explicit_paddings: Ints = (),
    data_format: str = "NHWC",
    dilations: Ints = (1, 1, 1, 1),
) -> T:
    """The gradient of Conv2D for its input, which is also called transposed convolution."""
    attrs = strides, padding, explicit_paddings, data_format, dilations
    plan = _plan(input_sizes, filter.shape, *attrs)
    upstream = _checked_upstream(out_backprop, plan, data_format)
    if 0 in plan.output or 0 in input_sizes:
        return filter.new_zeros(input_sizes)
    blank = plan.sliding.blank(in_torch_order(input_sizes, data_format), filter, data_format)
    gradient = plan.backward(upstream, blank, _as_weight(filter), 0)
    return from_torch(plan.sliding.crop(gradient), data_format)


@Conv2DBackpropInput.shape
def _(sizes: Any, filter: TensorShape, out_backprop: TensorShape, **attrs: Any) -> TensorShape:
    filter.assert_has_rank(4)
    given = TensorShape(sizes).with_rank(4)
    return given[:1].merge_with(out_backprop.with_rank(4)[:1]) + given[1:]


@op(T=FLOATING)
def Conv2DBackpropFilter(
    input: T,
    filter_sizes: Host[Int32],
    out_backprop: T,
    *,
    strides: Ints,
    padding: str,
    explicit_paddings: Ints = (),
    data_format: str = "NHWC",
    dilations: Ints = (1, 1, 1, 1),
) -> T:
    """The gradient of Conv2D for its filters."""
    attrs = strides, padding, explicit_paddings, data_format, dilations
    plan = _plan(input.shape, filter_sizes, *attrs)
    upstream = _checked_upstream(out_backprop, plan, data_format)
    if 0 in plan.output or not input.numel():
        return input.new_zeros(filter_sizes)
    images = plan.sliding.pad(to_torch(input, data_format))
    blank = _as_weight(input.new_empty(filter_sizes))
    return plan.backward(upstream, images, blank, 1).permute(2, 3, 1, 0).contiguous()


@Conv2DBackpropFilter.shape
def _(input: TensorShape, sizes: Any, out_backprop: TensorShape, **_: Any) -> TensorShape:
    return TensorShape(sizes).with_rank(4)


@Conv2D.gradient
def _(
    upstream: Tensor, needs: Needs, input: Tensor, filter: Tensor, attrs: dict[str, Any]
) -> tuple[Any, Any]:
    return (
        Conv2DBackpropInput(shape_of(input), filter, upstream, **attrs) if needs[0] else None,
        Conv2DBackpropFilter(input, shape_of(filter), upstream, **attrs) if needs[1] else None,
    )


@Conv2DBackpropInput.gradient
def _(
    upstream: Tensor, needs: Needs, filter: Tensor, out_backprop: Tensor, attrs: dict[str, Any]
) -> tuple[None, Any, Any]:
    sizes = shape_of(filter)
    return (
        None,
        Conv2DBackpropFilter(upstream, sizes, out_backprop, **attrs) if needs[1] else None,
        Conv2D(upstream, filter, **attrs) if needs[2] else None,
    )


@Conv2DBackpropFilter.gradient
def _(
    upstream: Tensor, needs: Needs, input: Tensor, out_backprop: Tensor, attrs: dict[str, Any]
) -> tuple[Any, None, Any]:
    sizes = shape_of(input)
    return (
        Conv2DBackpropInput(sizes, upstream, out_backprop, **attrs) if needs[0] else None,
        None,
        Conv2D(input, upstream, **attrs) if needs[2] else None,
    )
