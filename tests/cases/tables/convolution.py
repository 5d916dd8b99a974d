from tests.cases.table import Table, floats, ints

table = Table()

OPS = "Conv2D Conv2DBackpropInput Conv2DBackpropFilter"
IMAGES, FILTERS = floats(2, 4, 5, 2), floats(2, 3, 2, 3)


def add(arguments, x=IMAGES, w=FILTERS, function="conv2d", ops=OPS):
    table.add(ops, f"tf.nn.{function}(x, w, {arguments})", x=x, w=w, tolerance=5)


for arguments in (
    "1, 'VALID'",
    "1, 'SAME'",
    "2, 'SAME'",
    "[1, 3, 2, 1], 'VALID'",
    "[2, 1], [[0, 0], [2, 1], [0, 3], [0, 0]]",
):
    add(arguments)
add("2, 'SAME'", floats(1, 4, 4, 1, dtype="float64"), floats(3, 3, 1, 2, dtype="float64"))
add("3, 'SAME'", floats(1, 5, 5, 1), floats(1, 1, 1, 1))
add("1, 'SAME'", floats(1, 2, 2, 1), floats(5, 4, 1, 1))
add("1, 'VALID'", floats(1, 3, 3, 1, dtype="float16"), floats(2, 2, 1, 1, dtype="float16"))
add("1, 'SAME', dilations=2", ints(1, 3, 3, 2), ints(2, 2, 2, 1))
add("1, 'VALID'", floats(2, 2, 2, 3, 2), FILTERS)
add("1, 'SAME'", floats(0, 4, 5, 2))

# TensorFlow's own CPU kernels have no gradient for dilations or groups, and for an empty result
# give uninitialised memory. tests/ops/test_windows.py checks those gradients.
for call, x, w in (
    ("conv2d(x, w, 1, 'SAME', dilations=2)", IMAGES, FILTERS),
    ("conv2d(x, w, [1, 2], 'VALID', dilations=[2, 1])", IMAGES, FILTERS),
    ("conv1d(x, w, 1, 'SAME', dilations=2)", floats(1, 6, 2), floats(2, 2, 1)),
    ("conv2d(x, w, 1, 'SAME')", floats(1, 3, 3, 4), floats(2, 2, 2, 6)),
    ("conv2d(x, w, 1, 'VALID')", floats(1, 1, 5, 2), FILTERS),
):
    table.add("Conv2D", f"tf.stop_gradient(tf.nn.{call})", x=x, w=w, tolerance=5)

add("1, 'VALID'", floats(1, 4, 1, 2))
add("1, 'VALID'", floats(1, 4, 5, 3))
add("1, 'VALID'", floats(4, 5, 2))
add("1, 'VALID'", w=floats(2, 2, 2))
add("1, 'VALID'", w=floats(2, 3, 2, 3, dtype="float64"))
for arguments in (
    "1, 'same'",
    "0, 'SAME'",
    "[1, 1, 1], 'SAME'",
    "[2, 1, 1, 1], 'SAME'",
    "1, [[1, 1], [1, 1]]",
    "1, [[0, 0], [-1, 0], [0, 0], [0, 0]]",
    "1, [[1, 0], [0, 0], [0, 0], [0, 0]]",
    "1, 'SAME', 'HWNC'",
):
    add(arguments)

for arguments in ("1, 'VALID'", "2, 'SAME'", "[1, 2, 1], 'VALID'", "[1, 1], 'SAME'"):
    add(arguments, floats(2, 6, 2), floats(3, 2, 2), "conv1d")
add("1, 'VALID'", floats(2, 2, 4, 1), floats(2, 1, 2), "conv1d")
add("1, 'VALID', 'WNC'", floats(2, 4, 1), floats(2, 1, 2), "conv1d")

for arguments in (
    "[1, 4, 6, 2], 2",
    "[1, 3, 5, 2], 2",
    "[1, 3, 5, 2], 1, 'VALID'",
    "[1, 5, 8, 2], 2, 'VALID'",
    "[tf.shape(x)[0], 2, 3, 2], 1",
    "[1, 2, 3, 2], 1, [[0, 0], [1, 0], [1, 1], [0, 0]]",
    "[1, 9, 9, 2], 2",
    "[2, 4, 6, 2], 2",
    "[1, 4, 6], 2",
):
    add(arguments, floats(1, 2, 3, 3), function="conv2d_transpose")
