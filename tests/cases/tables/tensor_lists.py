import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()


def add(ops, source, **inputs):
    table.add(ops, source.replace("Array(", "tf.TensorArray(x.dtype, "), **inputs)


WRITE = "TensorListReserve TensorListSetItem"
for x in (floats(2), floats(), floats(0, 2), floats(2, dtype="complex64"), ints(2), ["a", "b"]):
    add(f"{WRITE} TensorListStack", "Array(3).write(2, x).write(0, x + x).stack()", x=x)
    add("TensorListGetItem", "Array(2).write(1, x).read(1)", x=x)
    add("TensorListGetItem", "Array(2).write(1, x).read(0) + x", x=x)
add(WRITE, "Array(1).write(0, x).write(0, y).stack() + x", x=floats(2), y=floats(2, seed=1))
add(WRITE, "Array(n).write(i, x).stack()", x=floats(2), n=3, i=1)
add("TensorListLength", "Array(0, True).write(2, x).size()", x=floats())
add("", "Array(0, True).write(2, x).stack()", x=floats(2))
add("", "Array(2).size()", x=floats())
add("", "Array(2, element_shape=[2]).stack()", x=floats())
add("", "Array(0, element_shape=[2]).stack()", x=floats())
add("", "Array(2).write(0, [1, 2]).identity().stack()", x=floats())
add("", "a = Array(1, clear_after_read=False).write(0, x)\na.read(0) * a.read(0)", x=floats(2))
add("", "Array(2, infer_shape=False).write(0, x).write(1, x[:1]).read(1)", x=floats(2))

for x in (floats(3, 2), floats(3), ints(3, dtype="uint16"), ["a", "b", "c"]):
    add("TensorListFromTensor", "Array(3).unstack(x).read(1)", x=x)
    add("TensorListGather", "Array(3).unstack(x).gather([2, 0])", x=x)
    add("TensorListScatterIntoExistingList", "Array(4).scatter([3, 0, 1], x).stack()", x=x)
    add("TensorListSplit", "Array(2).split(x, [1, 2]).read(1)", x=x)
    add("TensorListConcatV2", "Array(3).write(0, x).write(2, x + x).concat()", x=x)
add("", "Array(0, True).unstack(x).write(3, x[0]).stack()", x=floats(3, 2))
add("", "Array(3).unstack(x).gather(i)", x=floats(3, 2), i=[1, 2])
add("", "Array(3).unstack(x).gather(i)", x=floats(3), i=np.zeros(0, "int32"), traced=False)
add("", "Array(3).unstack(x).scatter(i, x[:1] * 2).stack()", x=floats(3, 2), i=[1])
add("", "Array(2).split(x, [2, 2]).stack()", x=floats(4, 2))
add("", "Array(3).split(x, n).concat()", x=floats(4, 2), n=[1, 0, 3])
add("", "Array(2, infer_shape=False).write(0, x).write(1, x[:1]).concat()", x=floats(2, 2))

# Many of these fail with one class of error eagerly, and with another or not at all when traced.
for source in """
    tf.TensorArray(x.dtype)
    Array(2).stack()
    Array(2).read(0)
    Array(2).write(2, x).stack()
    Array(2).write(-1, x).stack()
    Array(2).write(0, x).read(2)
    Array(2).write(0, x).read(-1)
    Array(2).write(0, x).write(1, x[:1]).stack()
    Array(2, element_shape=[3]).write(0, x).stack()
    Array(2, infer_shape=False).write(0, x).write(1, x[:1]).stack()
    Array(2).write(0, tf.constant([1, 2])).stack()
    Array(1).unstack(x).stack()
    Array(2).unstack(x).gather([2])
    Array(2).unstack(x).concat()
    Array(2).scatter([0, 2], x).stack()
    Array(2).split(x, [1, 2]).read(0)
""".strip().splitlines():
    add("", source.strip(), x=floats(2))

for source in [
    "a = Array(2).write(0, x)\na.read(0), a.read(0)",
    "a = Array(2).write(0, x)\na.read(0), a.write(0, x).read(0)",
    "a = Array(2).write(0, x).write(1, x)\na.read(0), a.stack()",
    "a = Array(2)\na.write(0, x)\na.stack()",
    "a = Array(2)\na.close()\na.size()",
    "Array(0).stack()",
    "Array(2).write(1, x).read(0)",
    "Array(1).write(0, x).write(0, [5, 6]).stack()",
    "Array(1).write(0, x).read(0) is x",
    "Array(4).unstack(x).stack()",
    "Array(2).unstack(x).gather([-1, 0, 1])",
    "Array(3).split(x, [1, 1])",
    "Array(2).write([0], x)",
    "Array(2, element_shape=[None]).write(0, x).element_shape",
    "Array(2, infer_shape=False).write(0, x).element_shape",
    "tf.type_spec_from_value(Array(2, True).write(0, x))",
]:
    add("", source, x=floats(2), traced=False)

LOOP = """
a = Array({}).write(0, x)
for i in tf.range(1, 3):
    a = a.write(i, a.read(i - 1) * x)
a.stack()
"""
add("", LOOP.format("3, clear_after_read=False"), x=floats(2))
add("", LOOP.format("0, True, False"), x=floats(2))
add(
    "",
    "a = Array(3)\nfor i in tf.range(3):\n    a = a.write(i, x[i] * x[i])\na.stack()",
    x=floats(3),
)
