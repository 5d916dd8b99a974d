import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

EXTREMES = [[1000.0, -1000.0], [-np.inf, 1.0], [np.inf, 1.0], [np.nan, 1.0]]
for op, function in (("Softmax", "softmax"), ("LogSoftmax", "log_softmax")):
    for x in (floats(2, 3), floats(3, dtype="float64"), floats(3, dtype="float16"), floats(0, 3)):
        table.add(op, f"tf.nn.{function}(x)", x=x)
    for axis in (0, -2, 2, 3):
        table.add(op, f"tf.nn.{function}(x, {axis})", x=floats(2, 3, 2))
    table.add(op, f"tf.nn.{function}(x, axis)", x=floats(2, 3, 2), axis=1, traced=False)
    table.add(op, f"tf.nn.{function}(x)", x=EXTREMES, smooth=False)
    table.add(op, f"tf.nn.{function}(x)", x=floats())
    table.add(op, f"tf.nn.{function}(x)", x=ints(3))

SPARSE = (
    "SparseSoftmaxCrossEntropyWithLogits",
    "tf.nn.sparse_softmax_cross_entropy_with_logits(y, x)",
)
table.add(*SPARSE, y=[2, 0], x=floats(2, 3))
table.add(*SPARSE, y=ints(2, 2, high=3, dtype="int64"), x=floats(2, 2, 3, dtype="float64"))
table.add(*SPARSE, y=1, x=floats(3))
table.add(*SPARSE, y=[2, 0], x=floats(2, 3, dtype="float16"))
table.add(*SPARSE, y=ints(0), x=floats(0, 3))
table.add(*SPARSE, y=[1, 1, 0, 0], x=EXTREMES, smooth=False)
for labels in ([3, 0], [-1, 0], [0], [[0], [1]], [0.0, 1.0]):
    table.add(*SPARSE, y=labels, x=floats(2, 3))
table.add(*SPARSE, y=0, x=floats())

DENSE, CALL = "SoftmaxCrossEntropyWithLogits", "tf.nn.softmax_cross_entropy_with_logits"
table.add(DENSE, f"{CALL}([[0, 1, 0], [0.5, 0.25, 0.25]], x)", x=floats(2, 3))
# With unknown sizes, TensorFlow wrongly infers that the one row of labels makes one loss.
table.add(DENSE, f"{CALL}([[0.75, 0.25]], x)", x=floats(3, 2, dtype="float64"), any_size=False)
table.add(DENSE, f"{CALL}(y, x)", y=[0, 1, 0], x=floats(3))
table.add(DENSE, f"{CALL}(y, x, axis=0)", y=[[[0, 1]], [[1, 0]]], x=floats(2, 1, 2))
table.add(DENSE, f"{CALL}(y, x)", y=[[0, 1]], x=floats(1, 2, dtype="float16"))
table.add(DENSE, f"{CALL}(y, x)", y=ints(0, 2), x=floats(0, 2))
table.add(DENSE, f"{CALL}(y, tf.constant([[0.5, -1.0, 2.0]], y.dtype))", y=floats(1, 3))
table.add(DENSE, f"{CALL}(y, x)", y=[[0.0, 1.0]] * 4, x=EXTREMES, smooth=False)
table.add(DENSE, f"{CALL}(y, x)", y=floats(2, 2), x=floats(2, 3))
# For labels that do not add up to 1, TensorFlow's gradient is not the loss's derivative.
table.add(DENSE, f"{CALL}(y, x)", y=floats(2, 3, seed=1), x=floats(2, 3), smooth=False)

SIGMOID = "tf.nn.sigmoid_cross_entropy_with_logits(y, x)"
WEIGHTED = "tf.nn.weighted_cross_entropy_with_logits(y, x, 2.5)"
for call in (SIGMOID, WEIGHTED):
    table.add("", call, y=floats(2, 3, low=0, high=1), x=floats(2, 3, seed=1))
    table.add("", call, y=floats(dtype="float64"), x=floats(dtype="float64", seed=1))
    table.add("", call, y=[1.0, 0.0, 1.0, 0.0, 1.0], x=[0, 0, 200, -200, np.inf], smooth=False)
    table.add("", call, y=floats(2, 1), x=floats(2))
    table.add("", call, y=[1, 0], x=floats(2))
table.add("", WEIGHTED.replace("2.5", "w"), y=[[1.0, 0.5]], x=floats(1, 2), w=[2.0, 3.0])
table.add("", "tf.nn.sigmoid_cross_entropy_with_logits(logits=x)", x=floats(2))

for t in (floats(2, 3), floats(), floats(0), floats(3, dtype="float16"), ints(2)):
    table.add("L2Loss", "tf.nn.l2_loss(t)", t=t)

PREDICTIONS = [[0.1, 0.7, 0.2], [0.4, 0.4, 0.2], [np.nan, 0.5, 0.1], [0.1, np.inf, 0.3]]
for targets, k in (
    ([1, 1, 1, 1], 1),
    ([2, 2, 1, 2], 2),
    ([3, -1, 0, 0], 3),
    ([1] * 4, 0),
    ([1], 1),
):
    table.add("InTopKV2", f"tf.nn.in_top_k(t, p, {k})", t=targets, p=PREDICTIONS)
table.add("InTopKV2", "tf.nn.in_top_k(t, p, 1)", t=ints(2, high=3, dtype="int64"), p=floats(2, 3))
table.add("InTopKV2", "tf.nn.in_top_k(t, p, 1)", t=[0], p=floats(1, 3, dtype="float64"))
