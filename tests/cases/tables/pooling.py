import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

IMAGES = floats(2, 4, 5, 2)
KINDS = {"max": "MaxPool MaxPoolGrad MaxPoolGradGrad", "avg": "AvgPool AvgPoolGrad"}
for kind, ops in KINDS.items():
    for arguments in (
        "2, 2, 'VALID'",
        "2, 2, 'SAME'",
        "3, 1, 'SAME'",
        "[3, 4], [2, 1], 'SAME'",
        "[1, 3, 2, 1], [1, 1, 2, 1], 'VALID'",
        "1, 3, 'SAME'",
        "[4, 5], 1, 'SAME'",
        "7, 1, 'VALID'",
        "0, 1, 'VALID'",
        "2, 0, 'VALID'",
        "[2, 2, 2], 1, 'VALID'",
        "[2, 1, 1, 1], 1, 'VALID'",
        "2, 2, 'FULL'",
        "[3, 2], 2, [[0, 0], [2, 1], [0, 1], [0, 0]]",
    ):
        table.add(ops, f"tf.nn.{kind}_pool2d(x, {arguments})", x=IMAGES)
    call = f"tf.nn.{kind}_pool(x, 2, 1, 'SAME')"
    for dtype in ("float64", "float16"):
        table.add(ops, call, x=floats(1, 3, 3, 1, dtype=dtype))
    for dtype in ("int32", "uint8", "uint16"):
        table.add(ops, call, x=ints(1, 3, 3, 1, low=-5, dtype=dtype))
    for shape in ((2, 5, 2), (0, 3, 3, 1), (3, 3)):
        table.add(ops, call, x=floats(*shape))
    table.add(ops, f"tf.nn.{kind}_pool1d(x, 3, 2, 'SAME')", x=floats(2, 6, 2))
    table.add(ops, f"tf.nn.{kind}_pool1d(x, [1, 2, 1], [2], 'VALID')", x=floats(2, 5, 1))
    table.add(ops, f"tf.nn.{kind}_pool2d(x, 2, 2, 'VALID')", x=floats(4, 4, 1))

TIES = np.float32([[0, 1, 1, 0], [1, 1, 0, 0], [0, 1, 0, 0]]).reshape(1, 3, 4, 1)
for arguments in ("2, 2, 'VALID'", "2, 1, 'SAME'", "3, 1, 'SAME'"):
    table.add("MaxPool", f"tf.nn.max_pool2d(x, {arguments})", x=TIES, smooth=False)
table.add("MaxPool", "tf.nn.max_pool2d(x, 2, 2, [[0, 0], [3, 0], [0, 0], [0, 0]])", x=IMAGES)
for values in ([1, np.inf, -np.inf, 0], [1, np.nan, np.nan, np.nan, -np.inf, -np.inf]):
    x = np.float32(values).reshape(1, -1, 1)
    table.add("MaxPool", "tf.nn.max_pool1d(x, 2, 2, 'VALID')", x=x, smooth=False)

# TensorFlow's gradient is faulty for an empty result, for a mean whose window overhangs both
# edges, and for a window that starts with a NaN. tests/ops/test_windows.py checks those.
for call in (
    "max_pool2d(x, 5, 1, 'VALID')",
    "avg_pool2d(x, 5, 1, 'VALID')",
    "max_pool2d(x, 7, 1, 'SAME')",
    "avg_pool2d(x, 7, 1, 'SAME')",
):
    table.add("", f"tf.stop_gradient(tf.nn.{call})", x=IMAGES)
table.add("", "tf.stop_gradient(tf.nn.max_pool1d(x, 2, 2, 'VALID'))", x=[[[np.nan], [1.0]]])
