import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()
add = table.add
ROWS = {"x": floats(4, 2), "ids": [0, 0, 2, 2]}

for kind in ("Max", "Min", "Prod"):
    add(f"Segment{kind}", f"tf.math.segment_{kind.lower()}(x, ids)", **ROWS)
add("", "tf.math.segment_max(x, ids)", x=ints(4, dtype="uint32"), ids=ROWS["ids"])
add("", "tf.math.segment_min(x, ids)", x=[1, 2], ids=[1, 0])
add("UnsortedSegmentProd", "tf.math.unsorted_segment_prod(x, ids, 4)", **ROWS)
add("", "tf.math.unsorted_segment_prod(x, ids, 3)", x=[0.0, 3, 0, 0], ids=ROWS["ids"], smooth=False)
add("", "tf.math.unsorted_segment_sqrt_n(x, ids, 4)", **ROWS)
for kind in ("Max", "Min"):
    source = f"tf.tensor_scatter_nd_{kind.lower()}(x, [[1], [0], [1]], y)"
    add(f"TensorScatter{kind}", source, x=floats(3, 2), y=floats(3, 2, seed=1))
add("", "tf.tensor_scatter_nd_max(x, [[0], [0]], y)", x=[1.0, 2.0], y=[1.0, 1.0], smooth=False)

add("DynamicPartition", "tf.dynamic_partition(x, ids, 3)", **ROWS)
add("", "tf.dynamic_partition(x, ids, 2)", **ROWS)
add("", "tf.dynamic_partition(x, ids, 2)", x=["a", "b", "c"], ids=[1, 0, 1])
add(
    "DynamicStitch", "tf.dynamic_stitch([i, j], [x, y])", i=[2, 0], j=1, x=floats(2, 3), y=floats(3)
)
add("", "tf.dynamic_stitch([i, i], [x, x + 1])", i=[1, 0], x=[5, 6])
add(
    "ReverseSequence",
    "tf.reverse_sequence(x, n, seq_axis=0, batch_axis=2)",
    x=floats(3, 1, 2),
    n=[2, 3],
)
add("", "tf.reverse_sequence(x, n, seq_axis=1)", x=floats(2, 3), n=[2, 4])
add("SpaceToBatchND", "tf.space_to_batch(x, [2, 3], [[1, 0], [0, 1]])", x=floats(1, 3, 2, 2))
add("BatchToSpaceND", "tf.batch_to_space(x, [2], [[1, 0]])", x=floats(4, 2, 2))
add("", "tf.batch_to_space(x, [3], [[0, 0]])", x=floats(4, 2))
add("", "tf.required_space_to_batch_paddings([5, 4], [3, 2], [[1, 1], [0, 0]])")
add(
    "",
    "tf.extract_volume_patches(x, [1, 2, 1, 2, 1], [1, 1, 1, 2, 1], 'SAME')",
    x=ints(1, 2, 1, 3, 2),
    any_size=False,
)
add("", "tf.shape_n([x, x[0]])", x=floats(2, 3))
add("", "tf.make_ndarray(tf.make_tensor_proto([1, 2], tf.int8, [2, 1])).tolist()", traced=False)

add(
    "",
    "tf.debugging.assert_shapes([(x, ('N', 'M')), (y, ('*', 'M'))]) or x",
    x=np.ones((2, 3), "int32"),
    y=[1, 2, 3],
)
add("", "tf.debugging.assert_shapes([(x, ('N', 'N'))]) or x", x=np.ones((2, 3), "int32"))
for check in (
    "rank_at_least(x, 2)",
    "rank_in(x, (0, 1))",
    "scalar(x)",
    "integer(x)",
    "proper_iterable(x)",
):
    add("", f"tf.debugging.assert_{check}\ntf.shape(x)", x=[1.0])
