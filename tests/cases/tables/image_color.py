"""Colour, dtypes, random adjustments and measures of quality."""

import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

COLORS = floats(2, 2, 3, low=0, high=1)
BYTES = ints(2, 2, 3, high=256, dtype="uint8")
TIES = np.float32([[[0, 0, 0], [1, 1, 1], [1, 1, 0], [0.2, 0.5, 0.5], [-1, -2, -3], [9, 0, 200]]])

table.add("RGBToHSV", "tf.image.rgb_to_hsv(x)", x=COLORS, tolerance=5)
table.add("HSVToRGB", "tf.image.hsv_to_rgb(x)", x=COLORS)
table.add("", "tf.stop_gradient(tf.image.rgb_to_hsv(x))", x=TIES)
for function in ("rgb_to_yiq", "yiq_to_rgb", "rgb_to_yuv", "yuv_to_rgb", "rgb_to_grayscale"):
    table.add("", f"tf.image.{function}(x)", x=COLORS, smooth="gray" not in function)
for function in (
    "rgb_to_grayscale",
    "grayscale_to_rgb",
    "per_image_standardization",
    "total_variation",
):
    for x in (BYTES, floats(2, 2, 2, 1)):
        table.add("", f"tf.image.{function}(x)", x=x, smooth=False)

for ops, call in (
    ("AdjustHue", "adjust_hue(x, -0.3)"),
    ("AdjustSaturation", "adjust_saturation(x, 1.7)"),
    ("AdjustContrastv2", "adjust_contrast(x, 1.7)"),
    ("", "adjust_brightness(x, 0.2)"),
    ("", "adjust_gamma(x, 2, 1.5)"),
    ("", "stateless_random_brightness(x, 0.2, [1, 2])"),
    ("", "stateless_random_contrast(x, 0.2, 2, [1, 2])"),
    ("", "stateless_random_hue(x, 0.2, [1, 2])"),
    ("", "stateless_random_saturation(x, 0.2, 2, [1, 2])"),
):
    for x in (COLORS, BYTES, TIES):
        table.add(ops, f"tf.stop_gradient(tf.image.{call})", x=x, tolerance=10)
for call in (
    "adjust_gamma(x, -1)",
    "random_hue(x, 0.6)",
    "random_contrast(x, 2, 1)",
    "random_brightness(x, -1)",
):
    table.add("", f"tf.image.{call}", x=COLORS)
table.add(
    "",
    """
    tf.random.set_seed(3)
    image = tf.image.random_flip_up_down(tf.image.random_flip_left_right(x))
    image = tf.image.random_hue(tf.image.random_saturation(image, 0.5, 1.5), 0.2, seed=1)
    image = tf.image.random_brightness(tf.image.random_contrast(image, 0.5, 1.5), 0.2)
    image = tf.image.random_crop(image, [4, 1, 2, 3])
    tf.random.set_seed(None)
    tf.stop_gradient(image)
    """,
    x=floats(4, 2, 3, 3, low=0, high=1),
    traced=False,
    tolerance=10,
)
for x in (BYTES[0], ints(3, high=2**15, dtype="int16"), COLORS[0]):
    for dtype in ("uint8", "uint16", "int32", "int8", "float16", "bool"):
        table.add("", f"tf.image.convert_image_dtype(x, tf.{dtype})", x=x)
table.add("", "tf.image.convert_image_dtype(x, tf.uint8, True)", x=TIES)

A, B = (floats(2, 5, 5, 1, low=0, high=1, seed=seed) for seed in (0, 1))
for call in (
    "psnr(a, b[0], 1.0)",
    "ssim(a, b, 1.0, 3)",
    "ssim(a[0], b[0], 1.0, 4, 1.0, return_index_map=True)",
    "ssim(a, b, 1.0)",
    "ssim(a, b[:, 1:], 1.0, 3)",
    "ssim_multiscale(a, a + b / 4, 1.0, (0.3, 0.7), 2)",
    "sobel_edges(a[:1])",
    "image_gradients(a[:1])",
):
    table.add("", f"tf.image.{call}", a=A, b=B, smooth=False, tolerance=50)
table.add(
    "", "tf.image.psnr(a, a // 2, 255), tf.image.ssim(a, a // 2, 255, 2)", a=BYTES, tolerance=20
)
table.add("", "tf.image.adjust_gamma(x, 2.0)", x=[[["a"]]])
