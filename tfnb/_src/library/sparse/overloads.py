"""What ordinary functions do with sparse tensors. See ragged/overloads.py for the scheme."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.library import arrays, math
from tfnb._src.library.ragged.overloads import OVERLOADS as FOR_RAGGED
from tfnb._src.library.sparse.conversion import map_values

# These all take zero to zero, but for the Bessel function, which TensorFlow lists anyway.
_ON_VALUES = "abs bessel_i0e bessel_i1e cast erf negative sign sqrt square tanh"


def _shape(function: Any, input: Any, out_type: Any = None, name: str | None = None) -> Any:
    return math.cast(input.dense_shape, out_type or dtypes.int32)


def _size(function: Any, input: Any, out_type: Any = None, name: str | None = None) -> Any:
    return math.cast(math.reduce_prod(input.dense_shape), out_type or dtypes.int32)


def _rank(function: Any, input: Any, name: str | None = None) -> Any:
    return arrays.size(input.dense_shape)


OVERLOADS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(_ON_VALUES.split(), map_values),
    **{name: FOR_RAGGED[name] for name in ("assert_type", "bincount", "map_fn")},
    "rank": _rank,
    "shape": _shape,
    "size": _size,
}
