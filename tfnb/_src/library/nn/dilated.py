"""Dilating any sliding window, by moving the pixels that it skips into the batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.inference import known_value
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays.regrouping import batch_to_space, space_to_batch_nd
from tfnb._src.library.nn.pooling import avg_pool, max_pool
from tfnb._src.library.nn.sizes import axis_sizes
from tfnb._src.library.nn.window_arguments import Layout

_POOLS = {"MAX": max_pool, "AVG": avg_pool}


@overloadable
def with_space_to_batch(
    input: Any,
    dilation_rate: Any,
    padding: Any,
    op: Callable[..., Tensor],
    filter_shape: Any = None,
    spatial_dims: Any = None,
    data_format: str | None = None,
) -> Tensor:
    """Runs `op(input, num_spatial_dims, padding)` as if its window had gaps.

    For "SAME" padding, `filter_shape` must begin with the size of the window.
    """
    input, rates = convert_to_tensor(input), known_value(convert_to_tensor(dilation_rate))
    if not isinstance(rates, list) or None in rates or min(rates) < 1:
        raise ValueError(f"`dilation_rate` must be known positive integers, not {dilation_rate}.")
    first = 2 if (data_format or "").startswith("NC") else 1
    axes = list(range(first, first + len(rates)) if spatial_dims is None else spatial_dims)
    if axes != sorted(set(axes)) or axes[0] < 1:
        raise ValueError(f"`spatial_dims` must be positive and rising, not {axes}.")
    input.shape.with_rank_at_least(axes[-1] + 1)
    if max(rates) == 1:
        return op(input, len(rates), padding)

    blocks, paddings, crops = [1] * axes[-1], [[0, 0]] * axes[-1], [[0, 0]] * axes[-1]
    sizes = axis_sizes(input, input.shape.rank or len(rates) + 2)
    for index, (axis, rate) in enumerate(zip(axes, rates, strict=True)):
        if padding == "SAME" and filter_shape is not None:
            total = (filter_shape[index] - 1) * rate
            before, after = total // 2, total - total // 2
        elif isinstance(padding, (list, tuple)) or padding == "VALID":
            before, after = (0, 0) if padding == "VALID" else padding[axis]
        else:
            raise ValueError("`padding` must be 'VALID', pairs, or 'SAME' with a `filter_shape`.")
        spare = -(sizes[axis] + before + after) % rate
        blocks[axis - 1], paddings[axis - 1], crops[axis - 1] = (
            rate,
            [before, after + spare],
            [0, spare],
        )
    return batch_to_space(
        op(space_to_batch_nd(input, blocks, paddings), len(rates), "VALID"), blocks, crops
    )


@overloadable
def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """ "MAX" or "AVG" pooling in as many dimensions as `window_shape` has, with gaps if wanted.

    >>> tf.nn.pool([[[1.0], [9.0], [3.0]]], [2], "AVG", dilations=[2]).numpy().ravel()
    array([2.], dtype=float32)
    """
    input, window = convert_to_tensor(input), list(window_shape)
    layout = Layout.of(len(window) + 2, data_format)
    input.shape.assert_has_rank(len(window) + 2)
    steps, rates = (
        [1] * len(window) if each is None else list(each) for each in (strides, dilations)
    )
    if pooling_type not in _POOLS:
        raise ValueError(f"`pooling_type` must be 'MAX' or 'AVG', not {pooling_type!r}.")
    if len(steps) != len(window) or len(rates) != len(window) or min(*steps, *rates) < 1:
        raise ValueError(f"`strides` and `dilations` must be {len(window)} positive integers.")
    if any(step > size for step, size in zip(steps, window, strict=True)):
        raise ValueError(f"`strides` {steps} cannot exceed `window_shape` {window}.")
    if max(rates) > 1 and (max(steps) > 1 or padding == "SAME"):
        raise ValueError("With `dilations`, the strides must be 1 and the padding 'VALID'.")
    form = (
        "NC" + "DHW"[-len(window) :] if layout.channels_first else "N" + "DHW"[-len(window) :] + "C"
    )

    def pooled(part: Tensor, dimensions: int, padding: str) -> Tensor:
        return _POOLS[pooling_type](part, window, steps, padding, form, name)

    return with_space_to_batch(input, rates, padding, pooled, data_format=form)
