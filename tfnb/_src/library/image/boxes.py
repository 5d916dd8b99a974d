"""Drawing boxes, and cropping at random around them. A box is (y1, x1, y2, x2), from 0 to 1."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import zeros
from tfnb._src.library.random.seeds import seeded
from tfnb._src.ops.image import boxes as ops


class Crop(NamedTuple):
    """`begin` and `size` are for `tf.slice`, and `bboxes` for `draw_bounding_boxes`."""

    begin: Tensor
    size: Tensor
    bboxes: Tensor


@overloadable
def draw_bounding_boxes(images: Any, boxes: Any, colors: Any, name: str | None = None) -> Tensor:
    """A batch of images with the outlines of their boxes, which take the colours in turn.

    >>> drawn = tf.image.draw_bounding_boxes(tf.zeros([1, 3, 3, 1]), [[[0, 0, 1, 1]]], [[1]])
    >>> drawn.numpy()[0, 1, :, 0]
    array([1., 0., 1.], dtype=float32)
    """
    return ops.DrawBoundingBoxesV2(
        images, boxes, zeros([0, 4]) if colors is None else colors, name=name
    )


def _limits(ratios: Any, areas: Any, attempts: Any, may_be_empty: Any) -> dict[str, Any]:
    given = {
        "aspect_ratio_range": None if ratios is None else tuple(map(float, ratios)),
        "area_range": None if areas is None else tuple(map(float, areas)),
        "max_attempts": attempts,
        "use_image_if_no_bounding_boxes": may_be_empty,
    }
    return {name: value for name, value in given.items() if value is not None}


@overloadable
def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int = 0,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Crop:
    """A random crop that covers at least the share `min_object_covered` of one of the boxes.

    Its width over its height, and its share of the image, lie in the two ranges. If no attempt
    succeeds, it is the whole image.
    """
    op = ops.SampleDistortedBoundingBoxV2
    attrs = _limits(aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes)
    seeds = seeded(op, seed, *attrs.items()) if seed else {}
    return Crop(*op(image_size, bounding_boxes, min_object_covered, name=name, **attrs, **seeds))


@overloadable
def stateless_sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: Any,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Crop:
    """`sample_distorted_bounding_box` as a function of its seed, a pair of integers."""
    op = ops.StatelessSampleDistortedBoundingBox
    attrs = _limits(aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes)
    return Crop(*op(image_size, bounding_boxes, min_object_covered, seed, name=name, **attrs))
