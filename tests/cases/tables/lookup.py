from tests.cases.composites import composite_cases
from tests.cases.table import Table, floats

table = Table()
# A table that a trace makes lives outside it, so the ops that make and fill one are called raw.
add = composite_cases(
    table,
    floats(6),
    floats(3),
    pairs="pairs = tf.lookup.KeyValueTensorInitializer",
    static="static = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer"
    "(['To', 'be'], [1.5, 2.5]), -1)",
    vocabulary="vocabulary = tf.lookup.StaticVocabularyTable(tf.lookup.KeyValueTensorInitializer"
    "(['To', 'be'], [0, 1], value_dtype=tf.int64), 50)",
    mutable="mutable = tf.lookup.experimental.MutableHashTable(tf.int64, tf.string, '?')",
    vectors="vectors = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, [0.0, 1])",
    dense="dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, [0, 0], [0, 1])",
    keys="keys = tf.constant([[7, 8]], tf.int64)",
)

add(
    "static[tf.constant([['be', 'me']])], static[words], static[words.to_sparse()]",
    "LookupTableFindV2",
)
add("static.size(), vocabulary.size(), vocabulary[words]", "LookupTableSizeV2")
add("tf.sort(static.export()[1])", "LookupTableExportV2")
add("[mutable.insert(keys, [['a', 'b']]), mutable[keys + 1]][1]", "LookupTableInsertV2")
add("[dense.insert(keys, [3]), dense.remove(keys), dense.size()][2]", "LookupTableRemoveV2")
add(
    """
    [vectors.insert(["a"], [[2.0, 3]]), vectors.lookup(["b", "a"]), vectors.export()][1:]
    mutable.lookup(keys, [["x", "y"]]), mutable.export()
    [dense.insert(keys, [3]), dense[tf.concat([keys, keys + 1], 0)]][1]
    dense[keys * 0]
    static[keys]
    mutable[tf.constant("a")]
    mutable.insert(keys, ["a"])
    tf.lookup.StaticHashTable(pairs([1, 1], [2, 3]), 0)
    tf.lookup.StaticHashTable(pairs([1, 1], [2, 2]), 0).size()
    tf.lookup.StaticHashTable(pairs([1, 2], [2]), 0)
    tf.lookup.StaticVocabularyTable(pairs(["a"], [2]), 1)
    tf.lookup.StaticVocabularyTable(pairs(keys[0], keys[0]), 9)[keys + 1]
    tf.lookup.StaticVocabularyTable(None, 9)[words]
    """,
    as_text=True,
)

TYPES = "key_dtype=tf.string, value_dtype=tf.int64"
for maker, more in {
    "HashTableV2": "",
    "MutableHashTableV2": "",
    "MutableHashTableOfTensorsV2": ", value_shape=[2]",
}.items():
    table.add(
        maker, f"tf.raw_ops.LookupTableSizeV2(table_handle=tf.raw_ops.{maker}({TYPES}{more}))"
    )
table.add(
    "MutableDenseHashTableV2",
    """
    handle = tf.raw_ops.MutableDenseHashTableV2(empty_key="", deleted_key="-", value_dtype=tf.int64)
    tf.raw_ops.LookupTableSizeV2(table_handle=handle)
    """,
)
table.add(
    "LookupTableImportV2",
    f"""
    handle = tf.raw_ops.MutableHashTableV2({TYPES}, shared_name="imported")
    tf.raw_ops.LookupTableImportV2(table_handle=handle, keys=x, values=tf.constant([1], tf.int64))
    tf.raw_ops.LookupTableSizeV2(table_handle=handle)
    """,
    x=["a"],
)
table.add(
    "InitializeTableFromTextFileV2",
    f"""
    tf.io.write_file("ram://lookup/words.txt", "a\\t5\\r\\nb\\t6\\r\\n")
    handle = tf.raw_ops.HashTableV2({TYPES}, shared_name="read")
    tf.raw_ops.InitializeTableFromTextFileV2(
        table_handle=handle, filename="ram://lookup/words.txt", key_index=0, value_index=1
    )
    zero = tf.constant(0, tf.int64)
    tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=x, default_value=zero)
    """,
    x=["b", "c"],
)
