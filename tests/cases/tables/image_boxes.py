"""Non-max suppression, and drawing and sampling boxes."""

import numpy as np

from tests.cases.table import Table, floats

table = Table()

BOXES = np.float32(
    [
        [0, 0, 1, 1],
        [0, 0.1, 1, 1.1],
        [1, 0.9, 0, -0.1],
        [0, 0.6, 1, 1.6],
        [0, 5, 1, 6],
        [2, 2, 2, 2],
    ]
)
SCORES = np.float32([0.9, 0.75, 0.95, 0.5, 0.5, 0.1])


def add(ops, call, boxes=BOXES, scores=SCORES):
    source = f"tf.nest.map_structure(tf.stop_gradient, tf.image.{call})"
    table.add(ops, source, boxes=boxes, scores=scores)


for arguments in ("9", "2", "9, 0.1", "9, 0.9, 0.5", "0", "9, 1.5"):
    add("NonMaxSuppressionV3", f"non_max_suppression(boxes, scores, {arguments})")
add("", "non_max_suppression(boxes, scores[1:], 3)")
add("", "non_max_suppression(boxes[:0], scores[:0], 3)")
for arguments in ("9", "9, 0.5, 0.3, 0.5"):
    add("NonMaxSuppressionV5", f"non_max_suppression_with_scores(boxes, scores, {arguments})")
add(
    "NonMaxSuppressionWithOverlaps",
    "non_max_suppression_overlaps(boxes, scores, 9, 0.7)",
    floats(6, 6, low=0, high=1),
)
for arguments in (
    "boxes, scores, 5",
    "boxes, scores, 5, 0.5, 0.2, True",
    "boxes[None], scores[None], 5, pad_to_max_output_size=True",
):
    add(
        "",
        f"non_max_suppression_padded({arguments})",
        np.sort(BOXES.reshape(6, 2, 2), 1).reshape(6, 4),
    )
for arguments in ("2, 5", "2, 9, 0.3, 0.2, True, False", "0, 5"):
    call = f"combined_non_max_suppression(boxes, scores, {arguments})"
    add("CombinedNonMaxSuppression", call, BOXES[None, :, None], floats(1, 6, 2, low=0, high=1))

OUTLINES = [[[0.2, 0.2, 0.8, 0.8], [-0.5, 0.5, 0.6, 1.5], [0.9, 0.0, 0.1, 1.0]]]
for colors in ("[[1.0], [2.0]]", "None"):
    call = f"tf.image.draw_bounding_boxes(tf.zeros([1, 6, 6, 1]), {OUTLINES}, {colors})"
    table.add("DrawBoundingBoxesV2", call)

OBJECTS = "[[[0.1, 0.1, 0.5, 0.6]]]"
for arguments in (
    "[1, 2]",
    "[3, 4], 0.9",
    "[5, 6], 0.5, [0.5, 2], [0.2, 0.4]",
    "[1, 2], area_range=[0, 1]",
):
    call = f"tf.image.stateless_sample_distorted_bounding_box(size, {OBJECTS}, {arguments})"
    table.add("StatelessSampleDistortedBoundingBox", call, size=[40, 60, 3])
for boxes in (OBJECTS, "tf.zeros([1, 0, 4])"):
    call = f"tf.image.sample_distorted_bounding_box(size, {boxes}, area_range=[1, 1])"
    table.add("SampleDistortedBoundingBoxV2", call, size=[4, 4, 3])
table.add(
    "",
    "tf.image.stateless_sample_distorted_bounding_box([6, 14, 3], [[[0.1, 0.2, 0.6, 0.9]]], "
    + "[19, 6], 0.3, [0.5, 1.5], [0.1, 0.3])",
)
