"""Shape rules that many ops share."""

from typing import Any

from tfnb._src.base.shapes import SCALAR, TensorShape, broadcast_shapes


def unchanged(first: TensorShape, *others: Any, **attrs: Any) -> TensorShape:
    """The output has the shape of the first input."""
    return first


def broadcast(x: TensorShape, y: TensorShape, **attrs: Any) -> TensorShape:
    return broadcast_shapes(x, y)


def matching(first: TensorShape, second: TensorShape, **attrs: Any) -> TensorShape:
    """The op is elementwise, and does not broadcast."""
    return first.merge_with(second)


def scalar(*inputs: Any, **attrs: Any) -> TensorShape:
    return SCALAR
