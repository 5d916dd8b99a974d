import numpy as np

from tests.cases.table import Table, floats

table = Table()

WITH_ZERO = [[0.0, 0.0], [6.0, 8.0]]

for order in ("'euclidean'", "1", "2", "3", "0.5", "np.inf"):
    table.add("", f"tf.norm(x, {order}), tf.norm(x, {order}, -1, True)", x=floats(2, 3))
    table.add("", f"tf.norm(x, {order}, axis=1)", x=WITH_ZERO, smooth=False)
    table.add("", f"tf.norm(x, {order})", x=floats(3, dtype="complex64"))
for order in ("'fro'", "1", "np.inf"):
    table.add(
        "", f"tf.norm(x, {order}, (-2, -1)), tf.norm(x, {order}, [2, 0], True)", x=floats(2, 3, 2)
    )
for arguments in ("'fro'", "0", "-np.inf", "3, [0, 1]", "axis=[0]", "axis=(0, 0)", "axis=2"):
    table.add("", f"tf.linalg.norm(x, {arguments})", x=floats(2, 2))
table.add("", "tf.norm(x)", x=[3, 4])
table.add("", "tf.norm(x, 1)", x=[3, -4])

table.add("", "tf.math.l2_normalize(x), tf.linalg.l2_normalize(x, 0, 10.0)", x=floats(2, 3))
table.add("", "tf.math.l2_normalize(x, dim=1)", x=WITH_ZERO, smooth=False)
table.add("", "tf.math.l2_normalize(x)", x=floats(3, dtype="complex64"))
table.add("", "tf.math.l2_normalize(x, 0, dim=0)", x=floats(3))

table.add("", "tf.clip_by_value(x, low, 1)", x=floats(2, 3), low=floats(3, high=0.0))
table.add("", "tf.clip_by_value(x, 1.0, 5.0)", x=[5.0, 1.0, 7.0, np.nan], smooth=False)
table.add("", "tf.clip_by_value(x, 3, 2), tf.clip_by_value(x, 0, 3)", x=[1, 5])
table.add("", "tf.clip_by_value(x, 0.5, 2.0)", x=[1, 5])
table.add("", "tf.clip_by_value(x, [0.0, 1.0], 2.0)", x=[1.0])

table.add("", "tf.clip_by_norm(x, 1), tf.clip_by_norm(x, 50.0)", x=floats(2, 3))
table.add("", "tf.clip_by_norm(x, limit, [1])", x=floats(2, 3), limit=[[1.0], [9.0]])
table.add("", "tf.clip_by_norm(x, 5.0, axes=[1])", x=WITH_ZERO)
table.add("", "tf.clip_by_norm(x, [[1.0], [2.0]])", x=floats(2))

PAIR = {"x": floats(2, 2), "y": floats(3)}
table.add("", "tf.linalg.global_norm([x, None, y])", **PAIR)
table.add("", "tf.linalg.global_norm([])")
table.add("", "tf.linalg.global_norm(x)", x=floats(2))
for arguments in ("1", "100.0", "1.0, tf.constant(4.0)"):
    table.add("", f"tf.clip_by_global_norm((x, None, y), {arguments})", **PAIR)
table.add("", "tf.clip_by_global_norm([x], 1.0)", x=[np.inf, 1.0], smooth=False)
table.add("", "tf.clip_by_global_norm([x], 1.0)", x=[0.0, 0.0], smooth=False)
table.add("", "tf.clip_by_global_norm([x], 1.0)", x=floats(2, dtype="float64"))
table.add("", "tf.clip_by_global_norm(x, 1.0)", x=floats(2))

SLICES = "s = tf.IndexedSlices(x, tf.constant([2, 2]), tf.constant([3, 2]))\n"
table.add("", SLICES + "tf.clip_by_value(s, -1, 1), tf.clip_by_norm(s, 1)", x=floats(2, 2))
table.add("", SLICES + "tf.clip_by_global_norm([s, y], 1.0)", **PAIR)
