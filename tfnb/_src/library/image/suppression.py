"""Non-max suppression: of boxes that overlap, only the best is kept."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays import concat, reshape, shape
from tfnb._src.library.functional import map_fn
from tfnb._src.library.math import cast
from tfnb._src.ops.image import suppression as ops


class Detections(NamedTuple):
    """The best boxes of each image, padded with zeros, and how many of them are real."""

    nmsed_boxes: Tensor
    nmsed_scores: Tensor
    nmsed_classes: Tensor
    valid_detections: Tensor


@overloadable
def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """The indices of the best boxes, leaving out any that overlaps a better one too much.

    A box is (y1, x1, y2, x2). Overlap is the area of the intersection over that of the union.

    >>> boxes = [[0, 0, 1, 1], [0, 0, 1, 0.9], [5, 5, 6, 6]]
    >>> tf.image.non_max_suppression(boxes, [0.5, 0.9, 0.1], 10).numpy()
    array([1, 2], dtype=int32)
    """
    boxes = convert_to_tensor(boxes, dtype_hint=dtypes.float32)
    thresholds = (
        convert_to_tensor(each, dtype_hint=dtypes.float32)
        for each in (iou_threshold, score_threshold)
    )
    return ops.NonMaxSuppressionV3(boxes, scores, max_output_size, *thresholds, name=name)


@overloadable
def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`non_max_suppression` and the scores. With a sigma, overlap only lowers a box's score."""
    boxes = convert_to_tensor(boxes, dtype_hint=dtypes.float32)
    settings = max_output_size, iou_threshold, score_threshold, soft_nms_sigma
    indices, kept, _ = ops.NonMaxSuppressionV5(boxes, scores, *settings, name=name)
    return indices, kept


@overloadable
def non_max_suppression_overlaps(
    overlaps: Any,
    scores: Any,
    max_output_size: Any,
    overlap_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """`non_max_suppression`, given a square matrix of how much each pair overlaps."""
    settings = max_output_size, overlap_threshold, score_threshold
    return ops.NonMaxSuppressionWithOverlaps(overlaps, scores, *settings, name=name)


@overloadable
def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
    sorted_input: bool = False,
    canonicalized_coordinates: bool = False,
    tile_size: int = 512,
) -> tuple[Tensor, Tensor]:
    """`non_max_suppression` for batches: the indices, padded with zeros, and how many are real.

    The last three arguments are hints for speed, and are not needed here.
    """
    boxes, scores = cast(boxes, dtypes.float32), cast(scores, dtypes.float32)
    is_padded = bool(pad_to_max_output_size)
    settings = max_output_size, iou_threshold, score_threshold, 0.0

    def suppressed(pair: Any) -> tuple[Tensor, Tensor]:
        indices, _, count = ops.NonMaxSuppressionV5(
            *pair, *settings, pad_to_max_output_size=is_padded, name=name
        )
        return indices, count

    if boxes.shape.rank == 2 or (boxes.shape.rank is None and not is_padded):
        return suppressed((boxes, scores))
    if not is_padded:
        raise ValueError("For a batch of boxes, `pad_to_max_output_size` must be True.")
    batch, count = shape(boxes)[:-2], shape(boxes)[-2]
    flat = reshape(boxes, [-1, count, 4]), reshape(scores, [-1, count])
    indices, counts = map_fn(suppressed, flat, fn_output_signature=(dtypes.int32, dtypes.int32))
    return reshape(indices, concat([batch, [max_output_size]], 0)), reshape(counts, batch)


@overloadable
def combined_non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size_per_class: Any,
    max_total_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Detections:
    """Suppresses within each class of each image, and keeps the best boxes of all classes.

    `scores` is shaped (batch, boxes, classes), and `boxes` (batch, boxes, 1 or classes, 4).
    """
    settings = max_output_size_per_class, max_total_size, iou_threshold, score_threshold
    attrs = {"pad_per_class": bool(pad_per_class), "clip_boxes": bool(clip_boxes)}
    return Detections(*ops.CombinedNonMaxSuppression(boxes, scores, *settings, name=name, **attrs))
