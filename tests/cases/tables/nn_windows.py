"""The relatives of conv2d and of 2-D pooling."""

from tests.cases.table import Table, floats, ints

table = Table()

IMAGES, VOLUMES, ROWS = floats(1, 4, 5, 2), floats(1, 3, 4, 3, 2), floats(2, 6, 2)
ONES = "[1, 1, 1, 1]"


def add(ops, call, x=IMAGES, still=False, **inputs):
    """With `still`, TensorFlow's CPU has no gradient. tests/ops/test_windows.py checks ours."""
    source = f"tf.stop_gradient(tf.{call})" if still else f"tf.{call}"
    table.add(ops, source, x=x, tolerance=5, **inputs)


CONV3D, CUBES = "Conv3D Conv3DBackpropInputV2 Conv3DBackpropFilterV2", floats(2, 2, 2, 2, 2)
for arguments in ("[1] * 5, 'SAME'", "[1, 1, 2, 1, 1], 'VALID'", "[1] * 5, 'FULL'"):
    add(CONV3D, f"nn.conv3d(x, w, {arguments})", VOLUMES, w=CUBES)
add("", "nn.conv3d(x, w, [1] * 5, 'SAME')", w=CUBES)
add("", "nn.conv3d_transpose(x, w, [1, 2, 3, 4, 2], 2)", floats(1, 1, 2, 2, 2), w=CUBES)
add("", "nn.conv1d_transpose(x, w, [2, 11, 1], 2)", ROWS, w=floats(3, 1, 2))
add("", "nn.conv1d_transpose(x, w, [1, 4, 2], 2)", ints(1, 2, 3), w=ints(2, 2, 3))
add("", "nn.conv_transpose(x, w, tf.stack([2, 8, 1]), [1], 'VALID')", ROWS, w=floats(3, 1, 2))
add("", "nn.atrous_conv2d_transpose(x, w, [1, 6, 7, 1], 2, 'VALID')", w=floats(2, 2, 1, 2))
for x, w in ((ROWS, floats(2, 2, 1)), (IMAGES, floats(2, 2, 2, 1)), (VOLUMES, CUBES)):
    for arguments in ("", "2, 'SAME'", "padding='SAME', dilations=2", "2, dilations=2"):
        add("", f"nn.convolution(x, w, {arguments})", x, x is VOLUMES, w=w)
add("", "nn.atrous_conv2d(x, w, 3, 'SAME')", w=floats(2, 2, 2, 1))
add("", "conv(x, w, [1, 1, 2, 1], 'SAME')", w=floats(2, 2, 2, 1), still=True)

DEPTHWISE = " ".join(
    f"DepthwiseConv2dNative{end}" for end in ("", "BackpropInput", "BackpropFilter")
)
EACH = floats(2, 3, 2, 2)
for arguments in (
    f"{ONES}, 'SAME'",
    "[1, 2, 2, 1], 'VALID'",
    f"{ONES}, 'SAME', dilations=[2, 1]",
    f"{ONES}, [[0, 0], [1, 0], [0, 2], [0, 0]]",
):
    add(DEPTHWISE, f"nn.depthwise_conv2d(x, w, {arguments})", w=EACH)
add("", f"nn.depthwise_conv2d(x, w, {ONES}, 'SAME')", w=floats(2, 2, 1, 2))
add("", f"nn.depthwise_conv2d(x, w, {ONES}, 'SAME')", floats(2), w=EACH)
add("", f"nn.separable_conv2d(x, w, p, {ONES}, 'VALID')", w=EACH, p=floats(1, 1, 4, 1))
add("", f"nn.separable_conv2d(x, w, p, {ONES}, 'VALID')", w=EACH, p=floats(2, 1, 4, 1))

for kind, ops in (
    ("max", "MaxPool3D MaxPool3DGrad MaxPool3DGradGrad"),
    ("avg", "AvgPool3D AvgPool3DGrad"),
):
    for arguments in ("2, 2, 'SAME'", "[1, 3, 2], 1, 'VALID'", "3, 2, 'SAME'"):
        add(ops, f"nn.{kind}_pool3d(x, {arguments})", VOLUMES)
    add("", f"nn.{kind}_pool(x, [5, 1, 2], 2, 'SAME')", VOLUMES, still=True)
    for arguments in ("[2, 1], 'SAME'", "dilations=[2, 2]", "[3, 3]", "None, 'SAME', None, [2, 2]"):
        add("", f"nn.pool(x, [2, 2], '{kind.upper()}', {arguments})")
    add("", f"nn.pool(x, [2], '{kind.upper()}', [2])", ROWS)
    # With a whole ratio, chance has no choice.
    for overlapping in (False, True):
        add("", f"nn.fractional_{kind}_pool(x, [1, 2, 1, 1], overlapping={overlapping}, seed=1)[0]")
add("", "nn.max_pool(x, [1, 1, 1, 2], [1, 1, 1, 2], 'VALID')", still=True)
for arguments in ("2, 2, 'SAME'", "[2, 3], 1, 'VALID', include_batch_in_index=True"):
    add("MaxPoolWithArgmax", f"nn.max_pool_with_argmax(x, {arguments})", floats(2, 3, 3, 2))

for function in ("dilation2d", "erosion2d"):
    for arguments in (
        f"{ONES}, 'SAME', 'NHWC', {ONES}",
        "[1, 1, 2, 1], 'VALID', 'NHWC', [1, 2, 1, 1]",
    ):
        add("", f"nn.{function}(x, w, {arguments})", w=floats(2, 3, 2, seed=1), any_size=False)

for arguments in (
    f"[1, 2, 2, 1], {ONES}, {ONES}, 'VALID'",
    "[1, 2, 3, 1], [1, 2, 2, 1], [1, 2, 1, 1], 'SAME'",
):
    add("ExtractImagePatches", f"image.extract_patches(x, {arguments})")
add(
    "",
    "extract_volume_patches(x, [1, 2, 1, 2, 1], [1, 2, 2, 1, 1], 'SAME')",
    VOLUMES,
    any_size=False,
)
for x in (floats(1, 2, 4, 4), ints(1, 2, 2, 8), IMAGES):
    add("", "nn.space_to_depth(x, 2)", x)
    add("", "nn.depth_to_space(x, 2)", x)
add("", "nn.lrn(x, 1, 2.0, 0.5, 0.75)", floats(1, 2, 1, 4))
add("", "nn.local_response_normalization(x)", floats(1, 2, 1, 4))
