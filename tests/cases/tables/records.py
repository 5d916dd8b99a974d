"""Examples, serialized tensors, CSV records, raw bytes, sound and summaries."""

# A program is one line, however long.
# ruff: noqa: E501

import numpy as np

from tests.cases.table import Table, ints

table = Table()
STATIC = {"any_size": False, "any_rank": False, "smooth": False}

EXAMPLES = """
io, R = tf.io, tf.io.RaggedFeature
def feature(values):
    kind = {int: "int64_list", float: "float_list", bytes: "bytes_list"}[type(values[0])]
    return {kind: {"value": values}}
def example(lists={}, **features):
    steps = {k: {"feature": [feature(v) if v else {} for v in vs]} for k, vs in lists.items()}
    context = {"feature": {k: feature(v) for k, v in features.items()}}
    message = tf.train.SequenceExample(context=context, feature_lists={"feature_list": steps})
    return message.SerializeToString()
a = example(dict(p=[[1, 2], [3, 4]], q=[[b"a"], [], [b"b", b"c"]], k=[[1, 1], [2]]),
            n=[1, 2, 3, 4], f=[0.5], s=[b"x", b""], cut=[0, 1, 4], len=[3, 1], ids=[0, 0, 2, 2], i=[3, 1])
b = example(dict(p=[[5, 6]], k=[[0, 2]]), n=[5, 6], f=[1.5], cut=[0, 2], len=[2], ids=[0, 1])
def plain(x):
    if isinstance(x, tf.SparseTensor):
        return x.indices, x.values, x.dense_shape
    return (x.flat_values, x.nested_row_splits) if isinstance(x, tf.RaggedTensor) else x
def both(parse_one, parse_many, *features):
    return tf.nest.map_structure(plain, (parse_one(a, *features), parse_many([a, b], *features)))
"""
for features in [
    "f=io.FixedLenFeature([], tf.float32), s=io.FixedLenFeature([2, 1], tf.string, ['u', 'v'])",
    "z=io.FixedLenFeature([], tf.int64, -1), y=io.VarLenFeature(tf.float32)",
    "s=io.FixedLenFeature([2], tf.string)",
    "n=io.FixedLenFeature([4], tf.int64)",
    "f=io.FixedLenFeature([], tf.int64)",
    "n=io.VarLenFeature(tf.int64), s=io.VarLenFeature(tf.string)",
    "n=io.FixedLenSequenceFeature([2], tf.int64, True, 9)",
    "s=io.FixedLenSequenceFeature([], tf.string, True)",
    "s=io.FixedLenSequenceFeature([], tf.string)",
    "x=io.SparseFeature('i', 's', tf.string, 5)",
    "x=io.SparseFeature(['ids', 'n'], 'n', tf.int64, [3, 9])",
    "n=R(tf.int64), t=R(tf.string, 's', row_splits_dtype=tf.int64)",
    "n=R(tf.int64, partitions=[R.RowSplits('cut')])",
    "n=R(tf.int64, partitions=[R.RowLengths('len')])",
    "n=R(tf.int64, partitions=[R.ValueRowIds('ids')])",
    "n=R(tf.int64, partitions=[R.RowLimits('cut')])",
    "n=R(tf.int64, partitions=[R.RowStarts('cut')])",
    "n=R(tf.int64, partitions=[R.UniformRowLength(2)])",
    "n=R(tf.int64, partitions=[R.UniformRowLength(1), R.RowLengths('len')])",
]:
    source = (
        f"{EXAMPLES}w = dict({features})\nw and both(io.parse_single_example, io.parse_example, w)"
    )
    # While it traces, TensorFlow works out the sizes of these from the constant records.
    is_folded = "ValueRowIds" in features or "UniformRowLength(1)" in features
    table.add("ParseFeatures", f"{source}  # {features}", traced=not is_folded, **STATIC)
for features in [
    "p=io.FixedLenSequenceFeature([2], tf.int64), q=io.VarLenFeature(tf.string)",
    "z=io.FixedLenSequenceFeature([], tf.float32, True), q=R(tf.string)",
    "z=io.FixedLenSequenceFeature([], tf.float32)",
    "k=io.FixedLenSequenceFeature([2], tf.int64)",
    "p=R(tf.int64, partitions=[R.RowLengths('k')])",
]:
    parsers = "io.parse_single_sequence_example, io.parse_sequence_example"
    source = (
        f"{EXAMPLES}both({parsers}, dict(f=io.FixedLenFeature([1], tf.float32)), dict({features}))"
    )
    table.add("ParseFeatures", f"{source}  # {features}", **STATIC)
table.add(
    "ParseFeatures",
    "tf.io.parse_example(x, {'a': tf.io.VarLenFeature(tf.int64)})",
    x=[b"no"],
    **STATIC,
)

for x in (ints(2, 3), np.float16(1.5), [[b"a", b""]], [True], np.zeros([0, 2], "complex64")):
    source = "s = tf.io.serialize_tensor(x)\ns, tf.io.parse_tensor(s, x.dtype)"
    table.add("SerializeTensor ParseTensor", source, x=x, smooth=False)
table.add("ParseTensor", "tf.io.parse_tensor(tf.io.serialize_tensor(x), tf.int64)", x=[1])
table.add("ParseTensor", "tf.io.parse_tensor(x, tf.int64)", x=b"no tensor")
table.add(
    "SerializeTensor ParseTensor",
    """
    rows = tf.io.serialize_many_sparse(tf.sparse.from_dense(x))
    tf.sparse.to_dense(tf.io.deserialize_many_sparse(rows, x.dtype)), rows[0]
    """,
    x=[[0, 1], [0, 0], [2, 3]],
    **STATIC,
)

for call, x in [
    ("[0, 1.5, 'z']", [b'1,2e3,"a,""b""\nc"', b",,", b' 3 ,-inf,""']),
    ("[[0], ['']], ';', na_value='NA', select_cols=[0, 2]", [[b"NA;x;y;z"], [b"4;;NA"]]),
    ("[''], use_quote_delim=False", b'"a'),
    ("[tf.constant([], tf.int64), 0]", b",1"),
    ("[0, 0]", b"1;2"),
    ("[0]", b"1.5"),
    ("[0]", b"99999999999"),
    ("['', '']", b'a"b,c'),
    ("['', '']", b'"a"b,c'),
]:
    table.add("DecodeCSV", f"tf.io.decode_csv(x, {call})", x=x)
for call, x in [
    ("tf.uint8", [b"ab", b"cd"]),
    ("tf.int16, little_endian=False", b"abcd"),
    ("tf.complex64, False", b"abcdabce"),
    ("tf.float32", [b"", b""]),
    ("tf.float32", b"abc"),
    ("tf.uint8", [b"a", b"cd"]),
]:
    table.add("DecodeRaw", f"tf.io.decode_raw(x, {call})", x=x)
table.add("DecodePaddedRaw", "tf.io.decode_raw(x, tf.uint16, False, 4)", x=[b"abc", b"abcdef"])
table.add(
    "EncodeBase64 DecodeBase64",
    "a, b = tf.io.encode_base64(x), tf.io.encode_base64(x, True)\na, b, tf.io.decode_base64([a, b])",
    x=[b"\xff\xfe\xfd\x01", b"", b"abc"],
)
table.add("DecodeBase64", "tf.io.decode_base64(x)", x=b"//79")
ZIPPED = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03KLJ\x06\x00\xc2A$5\x03\x00\x00\x00"
table.add("DecodeCompressed", "tf.io.decode_compressed(x, 'GZIP')", x=np.array([ZIPPED], object))
table.add(
    "EncodeWav DecodeWav",
    """
    file = tf.audio.encode_wav(tf.cast(x, tf.float32) / 7, 8000)
    file, tuple(tf.audio.decode_wav(file)), tf.audio.decode_wav(file, 3, 4).audio
    """,
    x=[[1, -7], [9, 3], [0, -2]],
)
table.add("DecodeWav", "tf.audio.decode_wav(x)", x=b"RIFF and no more")
table.add(
    "WriteEvent",
    """
    with tf.init_scope():
        writer = globals().setdefault("writer", tf.summary.create_file_writer("ram://cases/logs"))
    with writer.as_default(), tf.summary.record_if(x > 0):
        written = tf.summary.scalar("x", x, step=1)
    written, tf.summary.scalar("x", x, step=1)
    """,
    x=2,
)
