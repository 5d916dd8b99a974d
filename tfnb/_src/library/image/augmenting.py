"""Random changes to images. A stateless one depends only on `seed`, a pair of integers.

One amount is drawn for a whole batch. Flips are decided for each image.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library import arrays
from tfnb._src.library.debugging.assertions import assert_less_equal
from tfnb._src.library.image import adjusting
from tfnb._src.library.image.checks import as_images, require
from tfnb._src.library.random.sampling import uniform
from tfnb._src.library.random.stateless import stateless_uniform

Draw = Callable[..., Tensor]


def _stateful(seed: int | None) -> Draw:
    return partial(uniform, seed=seed)


def _stateless(seed: Any) -> Draw:
    return partial(stateless_uniform, seed=seed)


def _either_way(draw: Draw, max_delta: Any, limit: float | None = None) -> Tensor:
    require(max_delta >= 0, "`max_delta` cannot be negative.")
    require(limit is None or max_delta <= limit, f"`max_delta` must be at most {limit}.")
    return draw([], minval=-max_delta, maxval=max_delta)


def _between(draw: Draw, lower: Any, upper: Any, dtype: Any = dtypes.float32) -> Tensor:
    require(lower >= 0, "The lower bound cannot be negative.")
    require(upper > lower, "The upper bound must be above the lower one.")
    return draw([], minval=lower, maxval=upper, dtype=dtype)


def _quality(draw: Draw, lower: Any, upper: Any) -> Tensor:
    require(upper <= 100, "A JPEG quality is at most 100.")
    return _between(draw, lower, upper, dtypes.int32)


def _flipped(image: Any, axis: int, draw: Draw) -> Tensor:
    image = as_images(image)
    draws = draw(arrays.shape(image)[:-3])
    # TensorFlow flips a single image on a low draw, and those of a batch on a high one.
    flips = ((draws < 0.5) ^ (arrays.rank(image) == 4))[..., None, None, None]
    result = arrays.where(flips, arrays.reverse(image, [axis]), image)
    result.set_shape(image.shape)
    return result


def _cropped(value: Any, size: Any, draw: Draw, name: str | None) -> Tensor:
    value, size = convert_to_tensor(value), convert_to_tensor(size, dtypes.int32)
    whole = arrays.shape(value)
    assert_less_equal(size, whole, "The crop's `size` must fit in the shape of `value`.")
    numbers = draw(arrays.shape(whole), maxval=dtypes.int32.max, dtype=dtypes.int32)
    return arrays.slice(value, numbers % (whole - size + 1), size, name=name)


@overloadable
def random_brightness(image: Any, max_delta: Any, seed: int | None = None) -> Tensor:
    """`adjust_brightness` by up to `max_delta` either way."""
    return adjusting.adjust_brightness(image, _either_way(_stateful(seed), max_delta))


@overloadable
def stateless_random_brightness(image: Any, max_delta: Any, seed: Any) -> Tensor:
    """`random_brightness` as a function of its seed."""
    return adjusting.adjust_brightness(image, _either_way(_stateless(seed), max_delta))


@overloadable
def random_contrast(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Tensor:
    """`adjust_contrast` by a factor between two bounds."""
    return adjusting.adjust_contrast(image, _between(_stateful(seed), lower, upper))


@overloadable
def stateless_random_contrast(image: Any, lower: Any, upper: Any, seed: Any) -> Tensor:
    """`random_contrast` as a function of its seed."""
    return adjusting.adjust_contrast(image, _between(_stateless(seed), lower, upper))


@overloadable
def random_hue(image: Any, max_delta: Any, seed: int | None = None) -> Tensor:
    """`adjust_hue` by up to `max_delta` either way, which is at most 0.5."""
    return adjusting.adjust_hue(image, _either_way(_stateful(seed), max_delta, 0.5))


@overloadable
def stateless_random_hue(image: Any, max_delta: Any, seed: Any) -> Tensor:
    """`random_hue` as a function of its seed."""
    return adjusting.adjust_hue(image, _either_way(_stateless(seed), max_delta, 0.5))


@overloadable
def random_saturation(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Tensor:
    """`adjust_saturation` by a factor between two bounds."""
    return adjusting.adjust_saturation(image, _between(_stateful(seed), lower, upper))


@overloadable
def stateless_random_saturation(image: Any, lower: Any, upper: Any, seed: Any = None) -> Tensor:
    """`random_saturation` as a function of its seed."""
    return adjusting.adjust_saturation(image, _between(_stateless(seed), lower, upper))


@overloadable
def random_jpeg_quality(
    image: Any, min_jpeg_quality: Any, max_jpeg_quality: Any, seed: int | None = None
) -> Tensor:
    """`adjust_jpeg_quality` to a quality between two bounds."""
    return adjusting.adjust_jpeg_quality(
        image, _quality(_stateful(seed), min_jpeg_quality, max_jpeg_quality)
    )


@overloadable
def stateless_random_jpeg_quality(
    image: Any, min_jpeg_quality: Any, max_jpeg_quality: Any, seed: Any
) -> Tensor:
    """`random_jpeg_quality` as a function of its seed."""
    return adjusting.adjust_jpeg_quality(
        image, _quality(_stateless(seed), min_jpeg_quality, max_jpeg_quality)
    )


@overloadable
def random_flip_left_right(image: Any, seed: int | None = None) -> Tensor:
    """Mirrors half of all images."""
    return _flipped(image, -2, _stateful(seed))


@overloadable
def stateless_random_flip_left_right(image: Any, seed: Any) -> Tensor:
    """`random_flip_left_right` as a function of its seed."""
    return _flipped(image, -2, _stateless(seed))


@overloadable
def random_flip_up_down(image: Any, seed: int | None = None) -> Tensor:
    """Flips half of all images upside down."""
    return _flipped(image, -3, _stateful(seed))


@overloadable
def stateless_random_flip_up_down(image: Any, seed: Any) -> Tensor:
    """`random_flip_up_down` as a function of its seed."""
    return _flipped(image, -3, _stateless(seed))


@overloadable
def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """A block of some size from anywhere in a tensor. `size` has an item for every axis."""
    return _cropped(value, size, _stateful(seed), name)


@overloadable
def stateless_random_crop(value: Any, size: Any, seed: Any, name: str | None = None) -> Tensor:
    """`random_crop` as a function of its seed."""
    return _cropped(value, size, _stateless(seed), name)
