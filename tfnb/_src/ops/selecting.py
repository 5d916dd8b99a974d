"""Choosing between two tensors, element by element."""

import torch

from tfnb._src.base.dtypes import DATA, REAL
from tfnb._src.base.shapes import TensorShape, broadcast_shapes
from tfnb._src.core.kernel_adapters import same_order
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Bool, T
from tfnb._src.ops.elementwise import binary, broadcasting_gradients
from tfnb._src.ops.large import is_large

_INTEGERS = {1: torch.int8, 4: torch.int32, 8: torch.int64}
_FITS_THE_CACHE = 2**18


@op(T=DATA, moves_data=True)
def SelectV2(condition: Bool, t: T, e: T) -> T:
    """Elements of `t` where the condition holds, and of `e` elsewhere, with broadcasting."""
    if is_large(t) and t.shape == condition.shape and e.shape in (t.shape, ()):
        return _selected_by_bits(condition, t, e.expand_as(t))
    return torch.where(condition, t, e)


def _selected_by_bits(condition: torch.Tensor, t: torch.Tensor, e: torch.Tensor) -> torch.Tensor:
    """torch.where branches on each element, and a mask of no pattern makes that slow."""
    result, integers = torch.empty(t.shape, dtype=t.dtype), _INTEGERS[t.element_size()]
    flat = [x.reshape(-1).resolve_neg().view(integers) for x in (t, e, result)]
    blocks = [x.split(_FITS_THE_CACHE) for x in (condition.reshape(-1), *flat)]
    for mask, chosen, other, bits in zip(*blocks, strict=True):
        torch.bitwise_xor(chosen, other, out=bits).mul_(mask).bitwise_xor_(other)
    return result


@SelectV2.shape
def _(condition: TensorShape, t: TensorShape, e: TensorShape) -> TensorShape:
    return broadcast_shapes(condition, broadcast_shapes(t, e))


broadcasting_gradients(
    SelectV2,
    None,
    lambda upstream, condition: SelectV2(condition, upstream, 0),
    lambda upstream, condition: SelectV2(condition, 0, upstream),
)

# On a tie, `x` takes the whole gradient. torch would share it out.
Maximum = binary(
    "Maximum",
    torch.maximum,
    REAL,
    gradients=(
        lambda upstream, x, y: SelectV2(x >= y, upstream, 0),
        lambda upstream, x, y: SelectV2(x >= y, 0, upstream),
    ),
    unsigned=same_order,
)
Minimum = binary(
    "Minimum",
    torch.minimum,
    REAL,
    gradients=(
        lambda upstream, x, y: SelectV2(x <= y, upstream, 0),
        lambda upstream, x, y: SelectV2(x <= y, 0, upstream),
    ),
    unsigned=same_order,
)
