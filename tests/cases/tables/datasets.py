"""tf.data. Eager cases list a pipeline; traced ones read it inside a graph."""

# A program is one line, however long.
# ruff: noqa: E501

from tests.cases.table import Table, floats

table = Table()

NAMES = """
D, E = tf.data.Dataset, tf.data.experimental
r = D.range(7)
ragged = lambda: D.from_tensor_slices(tf.ragged.constant([[[1], [2, 3]], [], [[], [4]]]))
sparse = lambda: D.from_tensor_slices(tf.sparse.from_dense([[[0, 1]], [[0, 0]], [[2, 3]]]))
words = D.from_tensor_slices(["a", "", "bc"])
rows = lambda: r.map(tf.range)
def plain(x):
    if isinstance(x, D):
        return [tf.nest.map_structure(plain, each) for each in x]
    if isinstance(x, tf.SparseTensor):
        return x.indices, x.values, x.dense_shape
    if isinstance(x, tf.RaggedTensor):
        return x.flat_values, x.nested_row_splits
    return tf.constant("None") if x is None else x
def listed(d):
    return tf.constant(repr(d.element_spec)), d.cardinality(), plain(d), plain(d)
"""
PIPELINES = """
D.range(9, 2, -3, output_type=tf.float32)
D.range(0)
D.range(1, 5, 0)
D.counter(3, -2, tf.int32).take(3)
D.from_tensors((1, {"a": [2.0, 3.0], "b": None}))
D.from_tensor_slices(({"x": [[1, 2], [3, 4]]}, [["a"], ["b"]]))
D.from_tensor_slices(([1, 2], [3]))
D.from_tensor_slices(3)
D.from_tensor_slices(np.zeros([0, 2]))
D.from_generator(lambda n: ((i, [i] * i) for i in range(n)), (tf.int32, tf.float32), ([], [None]), (3,))
D.from_generator(lambda: [tf.ragged.constant([[1], []])], output_signature=tf.RaggedTensorSpec([2, None], tf.int32))
D.from_generator(lambda: [{"a": "x"}], output_signature={"a": tf.TensorSpec([], tf.string)})
D.from_generator(lambda: [[1, 2]], output_signature=tf.TensorSpec([3], tf.int32))
D.from_generator(lambda: [1 // 0], tf.int32)
D.from_generator(lambda: [tf.constant(1)], output_signature=tf.TensorSpec([]))
D.from_tensors(next(sparse().as_numpy_iterator()))
E.from_list([(1, "a"), (2, "b")])
r.map(lambda x: [x, (x * 2, None)]).take(2)
r.map(lambda x: {"a": [x, x]}, num_parallel_calls=3).take(4)
r.map(lambda x: 6 // (x - 2))
r.map(lambda x: 6 // (x % 3), 2).batch(1).prefetch(2).ignore_errors()
D.zip(r.map(lambda x: 6 // (x % 3)), r).ignore_errors()
r.map(lambda x: tf.random.uniform([], seed=1)).take(2).repeat(2)
r.filter(lambda x: x % 3 == 0)
r.filter(lambda x: x)
r.take_while(lambda x: x != 3)
r.take(4).flat_map(D.range)
r.interleave(lambda x: D.from_tensors(x).repeat(x % 4), 3, 2)
r.interleave(lambda x: D.from_tensors(x).repeat(x % 4), 3, 2, num_parallel_calls=2)
r.scan(tf.zeros([0], tf.int64), lambda s, x: (tf.concat([s, [x]], 0), s)).take(3)
r.scan(0, lambda s, x: (x, s))
r.skip(5).concatenate(r.take(1)).enumerate(3)
r.skip(-1)
r.concatenate(words)
r.batch(2, True).concatenate(r.batch(7))
r.shard(3, 1).repeat(2)
r.shard(3, 3)
D.range(0).repeat()
r.map(lambda x: x % 3).unique()
D.zip({"a": r, "b": (words, r.repeat())})
r.shuffle(3, seed=1)
r.shuffle(9, seed=0, reshuffle_each_iteration=False).repeat(2).batch(20)
r.shuffle(4, seed=2).repeat(2).batch(20)
r.shuffle(4, seed=2).batch(7).repeat(2)
r.shuffle(4, seed=2).repeat().take(16).batch(20)
r.shuffle(0)
r.shuffle(7, seed=5).cache().batch(7)
D.range(3000).shuffle(100, seed=3).skip(2995)
D.random(4).take(2)
D.random(4, True).take(2)
D.sample_from_datasets([r, D.range(10, 14)], [0.3, 0.7], seed=3).batch(20)
D.sample_from_datasets([r, D.range(10, 14)], seed=1, stop_on_empty_dataset=True).batch(20)
D.choose_from_datasets([r, D.range(10, 12)], D.range(2).repeat(5))
E.choose_from_datasets([r, D.range(10, 12)], D.range(2).repeat(5))
r.batch(3)
r.batch(3, drop_remainder=True).unbatch()
r.batch(0)
rows().batch(2)
words.batch(2).batch(1).unbatch()
r.batch(4).rebatch(3)
r.batch(4, True).rebatch([1, 3])
r.unbatch()
rows().padded_batch(4, padding_values=np.int64(-1))
rows().take(3).padded_batch(2, [4], drop_remainder=True)
rows().padded_batch(7, [4])
D.zip(rows(), words.batch(2)).padded_batch(2, ([None], [3]), (np.int64(9), "?"))
D.zip(words, r).padded_batch(2)
rows().ragged_batch(4)
rows().take(3).map(lambda x: (tf.fill([2, tf.size(x)], "a"), 1)).ragged_batch(2, True)
rows().take(4).sparse_batch(3, [5])
ragged()
ragged().batch(2)
ragged().batch(2).unbatch().unbatch().batch(3)
ragged().map(lambda x: x + 1).shuffle(3, 1)
D.from_tensor_slices(tf.ragged.constant([["a"], [], ["b", "c"]])).batch(2)
D.from_tensor_slices(tf.ragged.constant([["a"], [], ["b", "c"]])).map(lambda x: x).batch(2)
sparse()
sparse().batch(2)
sparse().batch(2).unbatch().map(tf.sparse.to_dense)
r.window(3)
r.window(2, 3, 2, drop_remainder=True)
r.window(3, 1, 2).flat_map(lambda w: w.batch(3))
D.zip(r, words).window(2).flat_map(lambda a, b: D.zip(a, b).batch(2))
r.group_by_window(lambda x: x % 3, lambda key, w: w.batch(9), 2)
rows().bucket_by_sequence_length(lambda x: tf.shape(x)[0], [2, 5], [2, 2, 3])
rows().bucket_by_sequence_length(tf.size, [3, 8], [2, 2, 2], pad_to_bucket_boundary=True)
r.apply(E.group_by_reducer(lambda x: x % 2, E.Reducer(lambda k: k, tf.add, lambda s: -s)))
r.filter(lambda x: x < 2).apply(E.assert_cardinality(2))
r.apply(E.assert_cardinality(2))
r.take(1).map(lambda x: {"a": x + 1}).apply(E.pad_to_cardinality(2))
r.apply(E.map_and_batch(tf.square, 4)).apply(E.unbatch())
"""
for pipeline in PIPELINES.strip().splitlines():
    table.add("", f"{NAMES}listed({pipeline})", traced=False)

STATIC = {"any_size": False, "any_rank": False, "smooth": False}
X = floats(5, 2).round().astype("int64")
SLICES = "d = tf.data.Dataset.from_tensor_slices(x)\n"
table.add(
    "MakeDataset DatasetCardinality DatasetToSingleElement",
    f"{SLICES}d.skip(x[0, 0] ** 2).cardinality(), d.map(lambda r: r * x[1]).reduce(x[0], tf.add)",
    x=X,
    **STATIC,
)
table.add("DatasetToSingleElement", f"{SLICES}d.get_single_element()", x=X, **STATIC)
table.add(
    "OpenIterator IteratorGetNext IteratorGetNextAsOptional OptionalHasValue OptionalGetValue",
    f"{SLICES}i = iter(d.batch(3))\na, b = i.get_next(), i.get_next_as_optional()\n"
    "a, b.get_value(), i.get_next_as_optional().has_value()",
    x=X,
    **STATIC,
)
table.add("IteratorGetNext", f"{SLICES}iter(d.take(0)).get_next()", x=X, **STATIC)
table.add(
    "OptionalFromValue OptionalNone",
    """
    Optional = tf.experimental.Optional
    empty = lambda: Optional.empty(tf.TensorSpec([2], x.dtype))
    a, b = (tf.cond(x[0, 0] > n, lambda: Optional.from_value(x[0]), empty) for n in (-9, 9))
    a.get_value(), a.has_value(), b.has_value()
    """,
    x=X,
    **STATIC,
)
