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
