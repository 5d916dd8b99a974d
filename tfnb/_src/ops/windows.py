"""The geometry of a window that slides over images, shared by convolution and pooling.

torch wants channels on the second axis and the same padding on both sides. Permuting costs
nothing, as its fastest kernels are those for channels that are last in memory. Only padding that
it cannot express is added by a copy.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F

Ints = tuple[int, ...]
Pair = tuple[int, int]


def in_torch_order(items: Sequence[Any], data_format: str) -> tuple[Any, ...]:
    """One item for each axis, in the order batch, channels, height, width."""
    if data_format not in ("NHWC", "NCHW"):
        raise ValueError(f"data_format must be 'NHWC' or 'NCHW', not {data_format!r}")
    if len(items) != 4:
        raise ValueError(f"Expected one item for each of 4 axes, and got {list(items)}")
    return tuple(items) if data_format == "NCHW" else (items[0], items[3], items[1], items[2])


def in_format(sizes: Sequence[Any], data_format: str) -> list[Any]:
    """The reverse of `in_torch_order`."""
    return list(sizes) if data_format == "NCHW" else [sizes[0], sizes[2], sizes[3], sizes[1]]


def to_torch(images: torch.Tensor, data_format: str) -> torch.Tensor:
    return images if data_format == "NCHW" else images.permute(0, 3, 1, 2)


def from_torch(images: torch.Tensor, data_format: str) -> torch.Tensor:
    return images if data_format == "NCHW" else images.permute(0, 2, 3, 1)


@functools.lru_cache(maxsize=256)
def spatial(values: tuple[int, ...], data_format: str, name: str, strict: bool = True) -> Pair:
    """The height and width entries of an attribute. Only shape rules overlook the other two."""
    batch, channels, height, width = in_torch_order(values, data_format)
    if min(values) < 1:
        raise ValueError(f"`{name}` must be positive, not {list(values)}")
    if strict and (batch, channels) != (1, 1):
        raise NotImplementedError(f"`{name}` must be 1 for the batch and channel axes")
    return height, width


def _explicit_pairs(padding: str, amounts: tuple[int, ...], data_format: str) -> tuple[Pair, ...]:
    """The fixed padding before and after the height and the width."""
    if padding not in ("SAME", "VALID", "EXPLICIT"):
        raise ValueError(f"padding must be 'SAME', 'VALID' or a list of pairs, not {padding!r}")
    if padding != "EXPLICIT":
        return (0, 0), (0, 0)
    pairs = in_torch_order(list(zip(amounts[::2], amounts[1::2], strict=True)), data_format)
    if min(amounts) < 0 or any(pairs[0] + pairs[1]):
        raise ValueError("Padding cannot be negative, and must be 0 for the batch and channels")
    return pairs[2:]


def _positions(
    size: int | None, span: int | None, stride: int, padding: str, pair: Pair, fewest: int
) -> Any:
    """How many places a window has along one axis, or None if that is unknown.

    TensorFlow's kernels accept a window that has no place, and its shape rules do not.
    """
    if size is not None and padding == "SAME":
        return -(-size // stride)
    if size is None or span is None:
        return None
    count = (size + sum(pair) - span) // stride + 1
    if count < fewest:
        raise ValueError(f"A window of size {span} does not fit in an axis of size {size}")
    return count


def output_sizes(
    sizes: Sequence[Any], spans: Sequence[Any], data_format: str, attrs: dict[str, Any]
) -> list[Any]:
    """The height and width of the result, for shape rules."""
    padding = attrs["padding"]
    strides = spatial(attrs["strides"], data_format, "strides", strict=False)
    explicit = attrs.get("explicit_paddings") or attrs.get("_explicit_paddings", ())
    axes = zip(sizes, spans, strides, _explicit_pairs(padding, explicit, data_format), strict=True)
    return [_positions(size, span, stride, padding, pair, 1) for size, span, stride, pair in axes]


class Sliding(NamedTuple):
    """How to make torch slide a window as TensorFlow does."""

    output: Pair
    padding: Pair  # on both sides, which torch adds by itself
    extra: tuple[int, ...]  # left, right, top and bottom; empty if there is none

    def pad(self, images: torch.Tensor, value: float = 0) -> torch.Tensor:
        return F.pad(images, self.extra, value=value) if self.extra else images

    def blank(self, sizes: Sequence[int], like: torch.Tensor, data_format: str) -> torch.Tensor:
        """Stands for the padded images where torch reads only their shape and layout."""
        left, right, top, bottom = self.extra or (0, 0, 0, 0)
        padded = [sizes[0], sizes[1], top + sizes[2] + bottom, left + sizes[3] + right]
        return to_torch(like.new_empty(in_format(padded, data_format)), data_format)

    def crop(self, images: torch.Tensor) -> torch.Tensor:
        if not self.extra:
            return images
        left, right, top, bottom = self.extra
        return images[:, :, top : images.shape[2] - bottom, left : images.shape[3] - right]


@functools.lru_cache(maxsize=1024)
def sliding(
    sizes: Pair, spans: Pair, strides: Pair, padding: str, explicit: tuple[int, ...], form: str
) -> Sliding:
    """Works out the padding. "SAME" puts an odd row or column of it at the end."""
    counts, shared = [], []
    extra: list[int] = []
    pairs = _explicit_pairs(padding, explicit, form)
    for size, span, stride, (before, after) in zip(sizes, spans, strides, pairs, strict=True):
        count = _positions(size, span, stride, padding, (before, after), 0)
        if padding == "SAME":
            total = max((count - 1) * stride + span - size, 0)
            before, after = total // 2, total - total // 2
        both = min(before, after, span // 2)  # the most that torch's pooling accepts
        counts.append(count)
        shared.append(both)
        extra[:0] = [before - both, after - both]
    return Sliding((counts[0], counts[1]), (shared[0], shared[1]), tuple(extra) * any(extra))
