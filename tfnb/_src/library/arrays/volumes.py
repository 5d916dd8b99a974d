"""Cutting patches out of volumes."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arguments import bad_argument
from tfnb._src.library.arrays import concat, pad, reshape, shape, transpose
from tfnb._src.library.math import maximum, reduce_prod
from tfnb._src.library.signal.framing import frame


@overloadable
def extract_volume_patches(
    input: Any, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """Each window of a batch of volumes, laid out along the channel axis.

    >>> tf.extract_volume_patches(tf.ones([1, 4, 4, 4, 3]), [1, 2, 2, 2, 1], [1] * 5, "VALID").shape
    TensorShape([1, 3, 3, 3, 24])
    """
    x = convert_to_tensor(input)
    for sizes in (ksizes, strides):
        if len(sizes) != 5 or sizes[0] != 1 or sizes[4] != 1 or min(sizes) < 1:
            raise bad_argument(f"Sizes and strides must be positive, as [1, a, b, c, 1]: {sizes}")
    if padding not in ("SAME", "VALID") or x.shape.rank not in (5, None):
        raise bad_argument(
            f'Expected rank 5, and "SAME" or "VALID", not {x.shape} and {padding!r}.'
        )
    with name_scope(name or "ExtractVolumePatches"):
        if padding == "SAME":
            steps = convert_to_tensor(strides)
            borders = maximum(ksizes - (shape(x) - 1) % steps - 1, 0)
            x = pad(x, transpose([borders // 2, borders - borders // 2]))
        for axis in (3, 2, 1):
            x = frame(x, ksizes[axis], strides[axis], axis=axis)
        x = transpose(x, [0, 1, 3, 5, 2, 4, 6, 7])
        return reshape(x, concat([shape(x)[:4], [reduce_prod(shape(x)[4:])]], 0))
