"""The largest value, or the mean, of each window of an image."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import FLOATING
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.gradient_rule import Shape
from tfnb._src.core.kernel_adapters import same_order
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, Int32, T
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops import windows
from tfnb._src.ops.creation import ZerosLike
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
    """One pooling in torch's terms."""

    sliding: Sliding
    window: tuple[Pair, Pair, Pair]  # its size, its strides and its padding
    output: list[int]  # the shape, in the op's data format


def _covers_only_padding(amounts: Ints, ksize: Ints) -> bool:
    return any(amount >= ksize[index // 2] for index, amount in enumerate(amounts))


def _plan(
    sizes: Sequence[int], ksize: Ints, strides: Ints, padding: str, explicit: Ints, form: str
) -> _Plan:
    batch, channels, height, width = in_torch_order(sizes, form)
    spans, steps = windows.spatial(ksize, form, "ksize"), windows.spatial(strides, form, "strides")
    sliding = windows.sliding((height, width), spans, steps, padding, explicit, form)
    if explicit and _covers_only_padding(explicit, ksize):
        raise ValueError(f"The padding must be smaller than the window, which is {list(spans)}")
    output = in_format([batch, channels, *sliding.output], form)
    return _Plan(sliding, (spans, steps, sliding.padding), output)


def _pooled_shape(input: TensorShape, *others: Any, data_format: str, **attrs: Any) -> list[Any]:
    batch, channels, *sizes = in_torch_order(input.with_rank(4).as_list(), data_format)
    spans = in_torch_order(attrs["ksize"], data_format)[2:]
    pooled = windows.output_sizes(sizes, spans, data_format, attrs)
    return in_format([batch, channels, *pooled], data_format)


def _padded_low(input: torch.Tensor, plan: _Plan, data_format: str) -> torch.Tensor:
    images = to_torch(input, data_format)
    if not images.is_floating_point():
        return plan.sliding.pad(images, torch.iinfo(images.dtype).min)
    # In torch a NaN wins its window. In TensorFlow it counts as the lowest finite number.
    lowest = torch.finfo(images.dtype).min
    return plan.sliding.pad(images.nan_to_num(lowest, math.inf, lowest), -math.inf)


@op(T=FLOATING | dtypes.SIGNED_INTEGER | {dtypes.uint8, dtypes.uint16}, unsigned=same_order)
def MaxPool(
    input: T,
    *,
    ksize: Ints,
    strides: Ints,
    padding: str,
    explicit_paddings: Ints = (),
    data_format: str = "NHWC",
) -> T:
    """The largest value in each window."""
    plan = _plan(input.shape, ksize, strides, padding, explicit_paddings, data_format)
    if 0 in plan.output:
        return input.new_zeros(plan.output)
    images = _padded_low(input, plan, data_format)
    return from_torch(torch.max_pool2d(images, *plan.window), data_format)


@op(T=FLOATING)
def MaxPoolGrad(
    orig_input: T,
    orig_output: T,
    grad: T,
    *,
    ksize: Ints,
    strides: Ints,
    padding: str,
    explicit_paddings: Ints = (),
    data_format: str = "NHWC",
) -> T:
    """Sends the gradient of each window to its largest value, or to the first of several."""
    plan = _plan(orig_input.shape, ksize, strides, padding, explicit_paddings, data_format)
    if 0 in plan.output:
        return torch.zeros_like(orig_input)
    images = _padded_low(orig_input, plan, data_format)
    _, winners = F.max_pool2d_with_indices(images, *plan.window)
    backward = torch.ops.aten.max_pool2d_with_indices_backward.default
    gradient = backward(to_torch(grad, data_format), images, *plan.window, (1, 1), False, winners)
    return from_torch(plan.sliding.crop(gradient), data_format)


@op(T=FLOATING)
def MaxPoolGradGrad(
    orig_input: T,
    orig_output: T,
    grad: T,
    *,
    ksize: Ints,
    strides: Ints,
    padding: str,
    _explicit_paddings: Ints = (),
    data_format: str = "NHWC",
) -> T:
    """For each window, the element of `grad` at the place of its largest input."""
    plan = _plan(orig_input.shape, ksize, strides, padding, _explicit_paddings, data_format)
    if 0 in plan.output:
        return grad.new_zeros(plan.output)
    images = _padded_low(orig_input, plan, data_format)
    _, winners = F.max_pool2d_with_indices(images, *plan.window)
    choices = plan.sliding.pad(to_torch(grad, data_format)).flatten(2)
    return from_torch(choices.gather(2, winners.flatten(2)).reshape(winners.shape), data_format)


MaxPool.shape(_pooled_shape)
MaxPoolGrad.shape(lambda orig_input, *others, **attrs: orig_input.with_rank(4))
MaxPoolGradGrad.shape(_pooled_shape)


@MaxPool.gradient
def _(upstream: Tensor, input: Tensor, output: Tensor, attrs: dict[str, Any]) -> Tensor:
    return MaxPoolGrad(input, output, upstream, **attrs)


@MaxPoolGrad.gradient
def _(
    upstream: Tensor, orig_input: Tensor, orig_output: Tensor, attrs: dict[str, Any]
) -> tuple[Tensor, Tensor, Tensor]:
    # TensorFlow's op lacks this attribute, and so has no second derivative with such padding.
    renamed = {"_" * (name == "explicit_paddings") + name: value for name, value in attrs.items()}
    of_grad = MaxPoolGradGrad(orig_input, orig_output, upstream, **renamed)
    return ZerosLike(orig_input), ZerosLike(orig_output), of_grad


@MaxPoolGradGrad.gradient
def _(
    upstream: Tensor, orig_input: Tensor, orig_output: Tensor, attrs: dict[str, Any]
) -> tuple[Tensor, Tensor, Tensor]:
    renamed = {name.lstrip("_"): value for name, value in attrs.items()}
    of_grad = MaxPoolGrad(orig_input, orig_output, upstream, **renamed)
    return ZerosLike(orig_input), ZerosLike(orig_output), of_grad


def _mean_of_windows(images: torch.Tensor, plan: _Plan) -> torch.Tensor:
    return F.avg_pool2d(plan.sliding.pad(images), *plan.window, count_include_pad=False)


def _without_padding(means: torch.Tensor, sizes: Sequence[int], plan: _Plan) -> torch.Tensor:
    """Corrects means for the zeros that were added by a copy, which torch counts as pixels."""
    if not plan.sliding.extra:
        return means
    return means / _mean_of_windows(means.new_ones(1, 1, *sizes[2:]), plan)


@op(T=FLOATING)
def AvgPool(value: T, *, ksize: Ints, strides: Ints, padding: str, data_format: str = "NHWC") -> T:
    """The mean of each window. Padding does not count."""
    plan = _plan(value.shape, ksize, strides, padding, (), data_format)
    if 0 in plan.output:
        return value.new_zeros(plan.output)
    images = to_torch(value, data_format)
    means = _without_padding(_mean_of_windows(images, plan), images.shape, plan)
    return from_torch(means, data_format)


@op(T=FLOATING)
def AvgPoolGrad(
    orig_input_shape: Host[Int32],
    grad: T,
    *,
    ksize: Ints,
    strides: Ints,
    padding: str,
    data_format: str = "NHWC",
) -> T:
    """Shares the gradient of each window equally among its pixels."""
    plan = _plan(orig_input_shape, ksize, strides, padding, (), data_format)
    if 0 in plan.output:
        return grad.new_zeros(orig_input_shape)
    sizes = in_torch_order(orig_input_shape, data_format)
    upstream = _without_padding(to_torch(grad, data_format), sizes, plan)
    blank = plan.sliding.blank(sizes, grad, data_format)
    backward = torch.ops.aten.avg_pool2d_backward.default
    gradient = backward(upstream, blank, *plan.window, False, False, None)
    return from_torch(plan.sliding.crop(gradient), data_format)


AvgPool.shape(_pooled_shape)
AvgPoolGrad.shape(lambda sizes, grad, **attrs: TensorShape(sizes).with_rank(4))


@AvgPool.gradient
def _(upstream: Tensor, value_shape: Shape, attrs: dict[str, Any]) -> Tensor:
    return AvgPoolGrad(value_shape, upstream, **attrs)


@AvgPoolGrad.gradient
def _(upstream: Tensor, attrs: dict[str, Any]) -> tuple[None, Tensor]:
    return None, AvgPool(upstream, **attrs)
