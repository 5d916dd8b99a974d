"""Division that rounds to a whole number, and what is left over."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from tfnb._src.base.dtypes import FLOATING, INDEX, INTEGER, REAL, WIDE_UNSIGNED
from tfnb._src.core.kernel_adapters import Kernel, numpy_kernel
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import T
from tfnb._src.ops import shape_rules
from tfnb._src.ops.elementwise import binary

_BY_ZERO = "Integer division by zero"


def _refusing_zero(divide: Kernel) -> Kernel:
    """torch notices a zero divisor as it goes, so there is no need to look for one first."""

    def kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        try:
            return divide(x, y)
        except RuntimeError as error:
            if "ZeroDivisionError" in str(error):
                raise ValueError(_BY_ZERO) from None
            raise

    return kernel


def _in_numpy(divide: Callable[..., Any]) -> Any:
    def kernel(x: np.ndarray, y: np.ndarray) -> Any:
        if x.size and not y.all():
            raise ValueError(_BY_ZERO)
        return divide(x, y)

    return numpy_kernel(kernel)


# The quotient is rounded before its floor is taken, so 1.0 // 0.1 is 10. Python says 9.
FloorDiv = binary(
    "FloorDiv", lambda x, y: torch.div(x, y).floor_(), REAL, None, _in_numpy(np.floor_divide)
)
FloorDiv.kernel_for(INTEGER - WIDE_UNSIGNED)(_refusing_zero(torch.floor_divide))

FloorMod = binary(
    "FloorMod",
    _refusing_zero(torch.remainder),
    REAL,
    gradients=(lambda upstream: upstream, lambda upstream, x, y: upstream * -(x // y)),
    unsigned=_in_numpy(np.remainder),
)

TruncateDiv = binary(
    "TruncateDiv",
    _refusing_zero(lambda x, y: torch.div(x, y, rounding_mode="trunc")),
    REAL,
    gradients=None,
    unsigned=_in_numpy(np.floor_divide),
)


@op(outputs="z", T=FLOATING | INDEX)
def TruncateMod(x: T, y: T) -> T:
    """The remainder that has the sign of `x`, as in C."""
    return _remainder_towards_zero(x, y)


_remainder_towards_zero = _refusing_zero(torch.fmod)
TruncateMod.shape(shape_rules.broadcast)
