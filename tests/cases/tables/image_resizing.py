"""Resizing, warping, cropping and flipping images."""

import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

IMAGES, IMAGE = floats(1, 3, 5, 2), floats(4, 3, 1)
BYTES = ints(5, 4, 1, high=256, dtype="uint8")


def add(call, x=IMAGES, ops="", still=False, **more):
    """With `still`, TensorFlow has no gradient."""
    source = f"tf.stop_gradient(tf.image.{call})" if still else f"tf.image.{call}"
    table.add(ops, source, x=x, **{"tolerance": 5} | more)


# The results are float32 whatever comes in, which is too coarse for small finite differences.
# Scaling the input down around 0 keeps its rounding below the steps.
for method, ops in (
    ("'bilinear'", "ResizeBilinear ResizeBilinearGrad"),
    ("'bicubic'", "ResizeBicubic ResizeBicubicGrad"),
    ("'nearest'", "ResizeNearestNeighbor ResizeNearestNeighborGrad"),
    ("'lanczos3'", "ScaleAndTranslate ScaleAndTranslateGrad"),
    ("'area'", "ResizeArea"),
    *[(f"'{name}'", "") for name in ("lanczos5", "gaussian", "mitchellcubic")],
    *[
        (f"'{name}', antialias=True", "")
        for name in ("bilinear", "bicubic", "lanczos3", "gaussian")
    ],
):
    add(f"resize(x, [5, 2], {method})", ops=ops, still="area" in method, smooth=False)
    add(f"resize(x, size, {method})", BYTES, size=[2, 7])
    if "Grad" in ops:
        add(f"resize(x, [4, 2], {method})", np.zeros((1, 2, 3, 1), "float32"), ops)
for arguments in (
    "[4, 4], preserve_aspect_ratio=True",
    "[0, 2]",
    "[2]",
    "[2.0, 2.0]",
    "[2, 2], 'cubic'",
):
    add(f"resize(x, {arguments})", smooth=False)
add("resize(x, [2, 2])", floats(3, 3))
for op in ("Bilinear", "Bicubic", "NearestNeighbor", "Area"):
    for corners in (False, True):
        call = f"tf.raw_ops.Resize{op}(images=x, size=[3, 5], align_corners={corners})"
        table.add("", call, x=BYTES[None], tolerance=5)

WARP = (
    "tf.raw_ops.ImageProjectiveTransformV3(images=x, transforms={}, output_shape=[3, 4], "
    "fill_value={}, interpolation='{}', fill_mode='{}')"
)
for interpolation in ("NEAREST", "BILINEAR"):
    for mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST"):
        call = WARP.format(
            [[1.31, 0.42, -2.2, -0.7, 1.9, 0.3, 0.01, 0.02]], 0.5, interpolation, mode
        )
        table.add("", call, x=floats(2, 3, 3, 1), smooth=False, tolerance=20)
table.add(
    "ImageProjectiveTransformV3",
    WARP.format([[1, 0, 1, 0, 1, -1, 0, 0]], 0, "NEAREST", "CONSTANT"),
    x=IMAGES,
)

for call in (
    "flip_left_right(x)",
    "flip_up_down(x)",
    "transpose(x)",
    "rot90(x)",
    "rot90(x, -1)",
    "central_crop(x, 0.5)",
    "central_crop(x, 1.5)",
    "crop_to_bounding_box(x, 1, 0, 2, 2)",
    "crop_to_bounding_box(x, 1, 2, 2, 9)",
    "pad_to_bounding_box(x, 1, 0, 5, 6)",
    "pad_to_bounding_box(x, 1, 0, 2, 6)",
    "resize_with_crop_or_pad(x, 1, 6)",
    "resize_with_pad(x, 4, 6, 'nearest')",
    *[
        f"stateless_random_flip_{way}(x, [{seed}, 2])"
        for way in ("left_right", "up_down")
        for seed in (1, 2)
    ],
):
    add(call)
    add(call, BYTES)
add("rot90(x, k)", IMAGE, k=6)
add("flip_left_right(x)", floats(3, 3))
add("stateless_random_crop(x, [2, 2, 1], [1, 2])", IMAGE)
add("stateless_random_crop(x, [5, 2, 1], [1, 2])", IMAGE)

BOXES = [[0.1, 0.2, 0.8, 0.9], [1.2, 0.7, 0.3, -0.1]]
for arguments in ("[0, 0], [3, 2]", "[0, 0], [1, 3], extrapolation_value=5"):
    add(f"crop_and_resize(x, boxes, {arguments})", boxes=BOXES, smooth=False)
add(f"crop_and_resize(x, {BOXES}, [0, 0], [3, 2], 'nearest')", smooth=False)
for flags in ("False, False", "True, False", "False, True", "True, True"):
    add(f"extract_glimpse(x, [2, 3], [[0.4, -0.3]], {flags}, 'zero')", still=True)
add(
    f"crop_and_resize(x, {BOXES}, [0, 0], [1, 1])",
    floats(1, 1, 1, 1, dtype="complex64"),
    traced=False,
)
add(f"crop_and_resize(x, {BOXES}, [0, 1], [2, 2])", traced=False)
