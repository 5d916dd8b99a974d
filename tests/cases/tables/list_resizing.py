from tests.cases.table import Table, floats

table = Table()

RESIZED = """
rows = tf.raw_ops.TensorListFromTensor(tensor=x * x, element_shape=[2])
for size in {}:
    rows = tf.raw_ops.TensorListResize(input_handle=rows, size=size)
tf.raw_ops.TensorListStack(input_handle=rows, element_shape=[2], element_dtype=x.dtype)
"""
for sizes in ([2], [3], [5], [0], [1, 3], [9, 2], [-2]):
    table.add("TensorListResize", RESIZED.format(sizes), x=floats(3, 2))
