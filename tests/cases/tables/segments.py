import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for kind in ("Sum", "Mean", "Max", "Min"):
    name = "" if kind == "Mean" else f"UnsortedSegment{kind}"
    source = f"tf.math.unsorted_segment_{kind.lower()}(x, ids, n)"
    table.add(name, source, x=floats(4, 2), ids=[1, 0, 1, -1], n=2)
    table.add(name, source, x=floats(2, 2), ids=np.array([[0, 1], [1, 1]], "int64"), n=2)
    table.add(name, source, x=floats(2), ids=0, n=1)
    table.add(
        name, source, x=[1.0, 1.0, 0.0, np.inf, -np.inf], ids=[0, 0, 0, 2, 3], n=4, smooth=False
    )
    table.add(name, source, x=[3, 4, -5], ids=[0, 0, 2], n=3)
    table.add(name, source, x=floats(0, 2), ids=ints(0), n=0)
    table.add(name, source, x=floats(2), ids=[0, 2], n=2)
    table.add(name, source, x=floats(2, 2), ids=[0, 2], n=2)
    table.add(name, source, x=floats(2), ids=[0, 0, 0], n=2)
    table.add(name, source, x=floats(1), ids=[0], n=-1)
for kind in ("Sum", "Max", "Min"):
    source = f"tf.math.unsorted_segment_{kind.lower()}(x, [0, 0], 2)"
    table.add(f"UnsortedSegment{kind}", source, x=np.array([1, 2**31], "uint32"))
table.add(
    "UnsortedSegmentSum",
    "tf.math.unsorted_segment_sum(x, [1, 1], 2)",
    x=floats(2, dtype="complex64"),
)
# A NaN always wins here. In TensorFlow it does only as the last row of its segment.
table.add(
    "UnsortedSegmentMax",
    "tf.math.unsorted_segment_max(x, [0, 1, 1], 2)",
    x=[1.0, 1.0, np.nan],
    smooth=False,
)

for name, source in (
    ("SegmentSum", "tf.math.segment_sum(x, ids)"),
    ("", "tf.math.segment_mean(x, ids)"),
):
    table.add(name, source, x=floats(3, 2), ids=[0, 0, 2])
    table.add(name, source, x=[-3, -4, 5], ids=np.array([1, 1, 2], "int64"))
    table.add(name, source, x=floats(0, 2), ids=ints(0))
    for ids in ([1, 0], [-1, 0], [0], [[0, 0]]):
        table.add(name, source, x=floats(2), ids=ids)
