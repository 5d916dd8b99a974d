"""Choosing between two tensors, element by element."""

import torch

from tfnb._src.base.dtypes import DATA, REAL
from tfnb._src.base.shapes import TensorShape, broadcast_shapes
from tfnb._src.core.kernel_adapters import same_order
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Bool, T
from tfnb._src.ops.elementwise import binary, broadcasting_gradients
from tfnb._src.ops.large import is_large


@op(T=DATA, moves_data=True)
def SelectV2(condition: Bool, t: T, e: T) -> T:
    """Elements of `t` where the condition holds, and of `e` elsewhere, with broadcasting."""
    if is_large(t) and t.shape == condition.shape and e.shape in (t.shape, ()):
        # torch.where branches on each element, and a mask of no pattern makes that slow.
        chosen, other = (x.numpy(force=True).view(f"i{x.element_size()}") for x in (t, e))
        bits = chosen ^ other
        bits *= condition.numpy()
        bits ^= other
        return torch.from_numpy(bits).view(t.dtype)
    return torch.where(condition, t, e)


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
