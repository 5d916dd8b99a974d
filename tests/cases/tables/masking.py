import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for x in (
    [[True, False], [False, True]],
    [0.0, np.nan, -0.0, 2.0],
    ints(2, 0),
    True,
    False,
    [0, 3],
):
    table.add("Where", "tf.where(x)", x=x)
table.add("", "tf.where(c, x, y)", c=[[True], [False]], x=floats(2), y=floats(2, 1))
table.add("", "tf.where(x > 0, 1.0, x), tf.where(x > 0, 'a', 'b')", x=floats(3))
table.add("", "tf.where([True], x)", x=[1])

for mask in ([True, False], [[True, False, True]] * 2, [False, False], [True] * 3, True, [0, 2]):
    table.add("", "tf.boolean_mask(x, mask)", x=floats(2, 3, 2), mask=mask)
table.add("", "tf.boolean_mask(x, [True, False, True], 1)", x=floats(2, 3, 2))
table.add("", "tf.boolean_mask(x, [True, False], axis)", x=floats(2, 2), axis=1)
table.add("", "tf.boolean_mask(x, [True, False])", x=floats(2, 0))
table.add("", "tf.boolean_mask(x, [False, True])", x=["a", "b"])

for arguments in ("x", "x, 2", "x, dtype=tf.float32", "x, 0", "x, [2]", "x, -1"):
    table.add("", f"tf.sequence_mask({arguments})", x=[1, 3, -1])
for x in (np.array([[1], [2]], "int64"), 2, ints(0), [-1]):
    table.add("", "tf.sequence_mask(x)", x=x)

for x in (
    [4, 1, 4, 9, 1, 1],
    ["b", "a", "b"],
    [True, True],
    ints(0),
    ints(9, high=3, dtype="uint64"),
    ints(2, 2),
    ints(),
):
    table.add("Unique", "tf.unique(x)", x=x)
    table.add("UniqueWithCounts", "tf.unique_with_counts(x, tf.int64)", x=x)
table.add("Unique", "tf.unique(x).y", x=[1.0, np.nan, -0.0, np.nan, 0.0, 1.0])
