"""Windows: weights that fade a frame of a signal in and out."""

from __future__ import annotations

import math
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arguments import int32_sizes
from tfnb._src.library.arrays import concat, where
from tfnb._src.library.math import cast, cos, cumsum, exp, maximum, range, sin, sqrt
from tfnb._src.library.math.bessel import bessel_i0e


def _places(window_length: Any, dtype: Any) -> tuple[Tensor, Tensor]:
    """The length as an int32, and the number of each sample in `dtype`."""
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"A window must have a float dtype, not {dtype!r}.")
    length = int32_sizes(window_length, "window_length")
    length.shape.assert_has_rank(0)
    return length, cast(range(length), dtype)


def _raised_cosine(window_length: Any, periodic: Any, dtype: Any, mean: float, name: str) -> Tensor:
    with name_scope(name):
        length, places = _places(window_length, dtype)
        # As in TensorFlow, a window of odd length is symmetric even if it is to be periodic.
        period = (
            length - 1 + cast(convert_to_tensor(periodic, dtypes.bool_), "int32") * (1 - length % 2)
        )
        wave = cos(2 * math.pi * places / cast(maximum(period, 1), dtype))
        return where(length > 1, mean - (1 - mean) * wave, 1)


@overloadable
def hann_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """One hump of a cosine, from 0 to 1 and back. A `periodic` one leaves out the last zero.

    >>> tf.signal.hann_window(4).numpy().round(2)
    array([0. , 0.5, 1. , 0.5], dtype=float32)
    """
    return _raised_cosine(window_length, periodic, dtype, 0.5, name or "hann_window")


@overloadable
def hamming_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """As `hann_window`, from 0.08 to 1 and back.

    >>> tf.signal.hamming_window(4).numpy().round(2)
    array([0.08, 0.54, 1.  , 0.54], dtype=float32)
    """
    return _raised_cosine(window_length, periodic, dtype, 0.54, name or "hamming_window")


@overloadable
def kaiser_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """A window of Bessel functions, which narrows as `beta` grows.

    >>> tf.signal.kaiser_window(5, beta=4.0).numpy().round(2)
    array([0.09, 0.63, 1.  , 0.63, 0.09], dtype=float32)
    """
    with name_scope(name or "kaiser_window"):
        length, places = _places(window_length, dtype)
        beta, half = cast(beta, dtype), cast(maximum(length - 1, 1), dtype) / 2
        heights = beta * sqrt(maximum(1 - (places / half - 1) ** 2, 0))
        return where(length > 1, exp(heights - beta) * bessel_i0e(heights) / bessel_i0e(beta), 1)


@overloadable
def kaiser_bessel_derived_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """A window for `mdct`, of even length, made from the running sum of a `kaiser_window`.

    >>> tf.signal.kaiser_bessel_derived_window(4, beta=2.0).numpy().round(2)
    array([0.48, 0.88, 0.88, 0.48], dtype=float32)
    """
    with name_scope(name or "kaiser_bessel_derived_window"):
        length, _ = _places(window_length, dtype)
        sums = cumsum(kaiser_window(length // 2 + 1, beta, dtype))
        rising = sqrt(sums[:-1] / sums[-1])
        return concat([rising, rising[::-1]], 0)


@overloadable
def vorbis_window(
    window_length: Any, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """The window that the Vorbis codec uses for its `mdct`.

    >>> tf.signal.vorbis_window(4).numpy().round(2)
    array([0.23, 0.97, 0.97, 0.23], dtype=float32)
    """
    with name_scope(name or "vorbis_window"):
        length, places = _places(window_length, dtype)
        return sin(math.pi / 2 * sin(math.pi / cast(length, dtype) * (places + 0.5)) ** 2)
