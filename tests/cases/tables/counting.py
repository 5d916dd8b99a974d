import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()
add = table.add

for options in ("", "minlength=9", "maxlength=3, axis=-1", "axis=-1, binary_output=True"):
    add("DenseBincount", f"tf.math.bincount(x, {options})", x=ints(2, 5, high=6))
add("", "tf.math.bincount(x, tf.stop_gradient(w))", x=ints(5, high=3), w=floats(5), smooth=False)
add("", "tf.math.bincount(x)", x=[1, -1])
add("HistogramFixedWidth", "tf.histogram_fixed_width(x, [-1.0, 1.0], 3)", x=floats(2, 4))
add("", "tf.histogram_fixed_width_bins(x, [-1.0, 1.0], 3)", x=floats(2, 4))
add("", "tf.histogram_fixed_width(x, [1.0, 1.0], 3)", x=floats(2), traced=False)
add("Bucketize", "tf.raw_ops.Bucketize(input=x, boundaries=[0, 1, 1.5])", x=[-1.0, 1.0, 9.0])
add("", "tf.math.confusion_matrix(x, y)", x=ints(6, high=3), y=ints(6, high=3, seed=1))
add("", "tf.math.confusion_matrix(x, x, 2)", x=[0, 2])
add("", "tf.math.zero_fraction(x)", x=[0, 1, 0])
SIDES = "[tf.searchsorted(x, y, side) for side in ('left', 'right')]"
add("LowerBound UpperBound", SIDES, x=[[1.0, 2, 2], [0, 5, 9]], y=[[2.0, np.nan], [-1, 10]])
add("UnravelIndex", "tf.unravel_index(x, [2, 3])", x=[1, 5])
add("", "tf.unravel_index(x, [2, 3])", x=6)
add("UniqueV2", "tf.raw_ops.UniqueV2(x=x, axis=[1])", x=[["b", "a", "b"], ["c", "c", "c"]])
add(
    "UniqueWithCountsV2", "tf.raw_ops.UniqueWithCountsV2(x=x, axis=[0])", x=[[2, 1], [0, 1], [2, 1]]
)

SETS = {"a": [[3, 1, 1], [7, 8, 9]], "b": [[1, 2], [4, 4]]}
for call in ("union(a, b)", "intersection(a, b)", "difference(a, b)", "difference(a, b, False)"):
    add(
        "SparseToSparseSetOperation",
        f"s = tf.sets.{call}\n[s.indices, s.values, s.dense_shape]",
        **SETS,
    )
add("SetSize", "tf.sets.size(tf.sets.union(a, a))", a=[["x", "y", "x"]])
add("", "tf.sets.union(a, a[:1]).values", a=SETS["a"], traced=False)
