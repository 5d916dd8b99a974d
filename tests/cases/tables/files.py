"""Whole files. They are in ram://, which TensorFlow has too."""

from tests.cases.table import Table

table = Table()

table.add(
    "WriteFile ReadFile",
    """
    with tf.control_dependencies([tf.io.write_file("ram://cases/text", x)]):
        y = tf.io.read_file("ram://cases/text")
    y
    """,
    x=b"caf\xc3\xa9\r\n\xff",
)
table.add(
    "MatchingFiles",
    """
    written = [tf.io.write_file(f"ram://listed/{name}", "") for name in ("b.x", "a.x", "c.y")]
    with tf.control_dependencies(written):
        y = tf.io.matching_files(x)
    y
    """,
    x=b"ram://listed/*.x",
)
table.add("ReadFile", "tf.io.read_file(x)", x=b"ram://cases/absent")
table.add(
    "SaveV2 RestoreV2",
    """
    keys, whole = dict(prefix="ram://cases/bundle", tensor_names=["x", "s"]), ["", ""]
    saved = tf.raw_ops.SaveV2(**keys, shape_and_slices=whole, tensors=[x, s])
    with tf.control_dependencies([saved]):
        y = tf.raw_ops.RestoreV2(**keys, shape_and_slices=whole, dtypes=[x.dtype, s.dtype])
    list(y)
    """,
    x=[[1, 2], [3, 4]],
    s=[b"", b"text"],
)
table.add(
    "DestroyResourceOp",
    """
    handle = tf.raw_ops.VarHandleOp(dtype=tf.int32, shape=[], shared_name="destroyed")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=x)]):
        gone = tf.raw_ops.DestroyResourceOp(resource=handle)
    with tf.control_dependencies([gone]):
        y = tf.raw_ops.VarIsInitializedOp(resource=handle)
    y
    """,
    x=1,
)
