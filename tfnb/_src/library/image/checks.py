"""What the functions of tf.image ask of their arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.inference import known_value
from tfnb._src.core.tensor import Operand, Tensor
from tfnb._src.library.debugging.assertions import Assert


def require(condition: Any, message: str, error: type[Exception] = ValueError) -> None:
    """Raises now if the condition is plain Python, and otherwise when it is known to be false."""
    if isinstance(condition, Operand):
        if known_value(condition) is not True:
            Assert(condition, [message])
    elif not condition:
        raise error(message)


def as_images(images: Any, most: int | None = 4, may_be_empty: bool = False) -> Tensor:
    """A tensor of a rank from 3 to `most`, if its rank is known."""
    images = convert_to_tensor(images)
    shape = images.shape
    if shape.rank is None:
        return images
    if not 3 <= shape.rank <= (most or shape.rank):
        ranks = "3 or 4" if most else "at least 3"
        raise ValueError(
            f"An image must have rank {ranks}, and this has the shape {shape}. A gray one needs "
            f"a last axis of size 1: image[..., tf.newaxis]."
        )
    if not may_be_empty and 0 in shape[-3:].as_list():
        raise ValueError(f"An image cannot be empty, and this has the shape {shape}.")
    return images


def as_batch(images: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Applies a function of batches to a batch, or to one image. An unknown rank is taken as 3."""
    if images.shape.rank == 4:
        return function(images)
    batch = images[None]
    batch.set_shape([1, None, None, None])
    return function(batch)[0]
