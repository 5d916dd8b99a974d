# ruff: noqa: E501  (a case is one line)
from tests.cases.composites import composite_cases
from tests.cases.table import Table, floats

table = Table()
add = composite_cases(table, floats(6), floats(3))

add("tf.ragged.range([1, 5, 0], [4, 2, 5], [1, -2, 2]), tf.ragged.range(2.5)", "RaggedRange")
add("""
    tf.ragged.range([3], deltas=0)
    R.from_row_splits(x, [0, 4, 6]), R.from_row_starts(x, [0, 6]), R.from_row_limits(x, [1, 6])
    R.from_value_rowids(x, [0, 0, 2, 2, 2, 3], 5), R.from_uniform_row_length(rt, 2)
    R.from_row_splits(x, [0, 4, 5])
    R.from_row_lengths(x, [7, -1])
    R.from_tensor(tf.reshape(x, [2, 3]), lengths=[1, 5]), R.from_tensor([[1, 0], [0, 0]], padding=0)
    R.from_tensor(tf.reshape(tf.range(8), [2, 2, 2]), lengths=([2, 1], [1, 2, 0]))
    rt.to_tensor(y[0]), deep.to_tensor(shape=[3, None, 4]), wide.to_tensor(shape=[3, 3, 2])
    ids.to_tensor(9, shape=[2, 2]), ids.to_tensor(shape=[4, None])
    wide.to_sparse(), R.from_sparse(rt.to_sparse()), deep.bounding_shape(), deep.row_lengths(2)
    R.from_sparse(st)
    deep.merge_dims(1, 2), deep.merge_dims(0, 1), wide.merge_dims(1, -1), deep.nested_value_rowids()
    rt[2], rt[-1, 0], rt[1:3], rt[::-2], rt[:, -2:], rt[:, ::-1], rt[None], rt[:, None]
    deep[2, 0], deep[..., :1], deep[:, 1:], wide[..., 1], wide[0]
    rt[:, 0]
    rt * rt + 1, 2 - rt, rt / [[1.0], [2.0], [3.0], [4.0]], wide * y[:2], -abs(rt), rt > 0
    deep * y[:, None, None], y[:2, None, None] * rt, y[0] == rt
    rt + rt[::-1]
    tf.tanh(rt), tf.maximum(rt, 0.5), tf.add_n([rt, rt]), tf.cast(rt, tf.int32), tf.nn.relu(deep)
    tf.reduce_sum(rt, 1), tf.reduce_sum(deep, 0), tf.reduce_sum(deep, [1, 2]), tf.reduce_sum(wide)
    tf.reduce_mean(rt, 0), tf.reduce_prod(wide, 1), tf.reduce_min(wide, -1, keepdims=True)
    tf.reduce_any(rt > 0, 1), tf.reduce_all(rt > 0, 1), tf.reduce_max(rt, 0), tf.nn.softmax(rt)
    tf.cumsum(rt, 1), tf.cumsum(rt, 1, True, True), tf.cumsum(rt, 0)
    tf.math.unsorted_segment_sum(rt, [1, 0, 1, 1], 3)
    tf.concat([rt, [[1.0]]], 0), tf.concat([rt, rt[::-1]], 1), tf.concat([deep, deep], 2)
    tf.stack([rt, rt]), tf.stack([rt, rt[::-1]], 1), tf.ragged.stack([x, y])
    tf.tile(rt, [2, 2]), tf.reverse(deep, [0, 2]), tf.split(rt, [1, 3])
    tf.expand_dims(rt, 1), tf.squeeze(rt[:1], [0]), tf.size(deep), tf.rank(wide), tf.one_hot(ids, 3)
    tf.gather(rt, [2, 0, 2]), tf.gather(y, ids), tf.gather(rt, ids), tf.gather_nd(rt, [[0, 2], [3, 0]])
    tf.gather(rt, tf.ragged.constant([[2, 0], [], [1], []]), batch_dims=1)
    tf.nn.embedding_lookup(tf.reshape(x, [3, 2]), ids), tf.math.bincount(ids, axis=-1)
    tf.ragged.boolean_mask(rt, rt > 0), tf.ragged.boolean_mask(deep, [True, False, True])
    tf.where(rt > 0), tf.where(rt > 0, rt, 2 * rt)
    tf.ragged.stack_dynamic_partitions(x, [2, 0, 2, 2, 0, 0], 4)
    tf.matmul(wide, tf.reshape(x, [3, 2, 1])), tf.matmul(wide, wide, transpose_b=True)
    tf.ragged.map_flat_values(tf.multiply, rt, y=rt)
    tf.ragged.cross([words, ids]), tf.ragged.cross_hashed([words, ids], 100), tf.ragged.cross_hashed([ids], 0, 5)
    tf.ragged.row_splits_to_segment_ids([0, 2, 2, 3]), tf.ragged.segment_ids_to_row_splits([1, 1], 3)
    tf.ones(tf.shape(rt)), tf.reshape(x, tf.shape(deep)), tf.broadcast_to(y[:, None], tf.shape(ids))
    tf.ragged_fill_empty_rows([0, 2, 2], y, 4, x[0])[:4]
    tf.map_fn(tf.square, rt), tf.map_fn(tf.reduce_sum, rt, x.dtype), tf.map_fn(lambda row: row * 2, deep)
    tf.map_fn(tf.range, tf.constant([2, 0, 1]), tf.RaggedTensorSpec([None], tf.int32, 0))
    tf.cond(x[0] > 0, lambda: rt, lambda: rt[1:])
    tf.while_loop(lambda i, r: i < 2, lambda i, r: (i + 1, tf.concat([r, r * r], 1)), (0, rt))
    tf.while_loop(lambda i, r: i < 2, lambda i, r: (i + 1, r[1:]), (0, rt), (tf.TensorShape([]), tf.TensorShape([None, None])))
""")
add(
    "tf.function(tf.square, input_signature=[tf.RaggedTensorSpec([None, None], x.dtype)])(rt)",
    traced=False,
)
add(
    """
    rt, deep, wide, words, rt.shape, wide.shape, R.from_uniform_row_length(rt, 2).shape
    rt.numpy(), wide.numpy(), rt[:0].numpy(), deep.to_list(), list(ids), str(ids)
    tf.ragged.constant([]), tf.ragged.constant([[]]), tf.ragged.constant([1]), tf.ragged.constant(1)
    tf.ragged.constant([np.ones([2, 2]), np.ones([1, 2])], ragged_rank=1)
    tf.ragged.constant([[1], [2.5]])
    tf.ragged.constant([[1], [[2]]])
    tf.ragged.constant([[1], ["a"]])
    tf.ragged.constant([[[1], [2, 3]]], ragged_rank=1)
    tf.ragged.constant([list(range(40)), [1]])
    tf.type_spec_from_value(wide), tf.RaggedTensorSpec([None, None, 2], tf.int32, 1)
    rt == None, rt == rt[::-1], rt != rt[1:], ids == ids
    tf.shape(deep), tf.shape(wide)[2], tf.shape(wide)[:2], tf.shape(wide).static_lengths()
    tf.shape(rt)[1]
    tf.experimental.DynamicRaggedShape.from_lengths([2, (1, 2), 3], 2)
    tf.broadcast_dynamic_shape(tf.shape(ids), tf.constant([3, 1]))
    tf.experimental.RowPartition.from_row_lengths([2, 1]).offsets_in_rows()
    tf.strings.format("{} {}", [words, tf.ragged.range([9, 1])]), tf.is_tensor(rt)
    rt[4]
    rt[-5]
    bool(rt)
    len(rt)
    tf.constant(rt)
    tf.transpose(rt)
    rt + ids
    """,
    as_text=True,
)
