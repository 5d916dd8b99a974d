# ruff: noqa: E501  (a case is one line)
from tests.cases.composites import composite_cases
from tests.cases.table import Table, floats

table = Table()
add = composite_cases(
    table,
    floats(6),
    floats(3),
    jumbled="jumbled = tf.SparseTensor([[2, 0], [0, 1], [0, 0]], y, [3, 2])",
    bags="bags = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], [2, 0, 1], [4, 2])",
    matrix="matrix = tf.reshape(tf.concat([x, y[:2]], 0), [4, 2])",
    turned="turned = tf.reshape(tf.concat([x, y[:2]], 0), [2, 4])",
)

add("tf.sparse.to_dense(st, y[0]), tf.sparse.to_dense(words.to_sparse())", "SparseToDense")
add("tf.sparse.reorder(jumbled), tf.sparse.transpose(st)", "SparseReorder")
add(
    """
    tf.sparse.sparse_dense_matmul(st, matrix), tf.sparse.sparse_dense_matmul(turned, st)
    tf.sparse.sparse_dense_matmul(st, turned, True, True)
    """,
    "SparseTensorDenseMatMul",
)
add(
    "tf.edit_distance(bags, ids.to_sparse()), tf.edit_distance(bags, bags * 2, False)",
    "EditDistance",
)
add(
    "st * tf.tile(y[:1, None], [4, 4]), tf.sparse.map_values(tf.multiply, st, st), tf.square(st)",
    any_size=False,
)
add("""
    tf.sparse.to_dense(jumbled)
    tf.sparse.to_dense(jumbled, validate_indices=False)
    tf.sparse.to_dense(tf.SparseTensor([[3]], [1], [3]))
    tf.sparse.from_dense(tf.nn.relu(matrix)), tf.sparse.eye(2, 3), tf.sparse.to_indicator(bags, 3)
    tf.sparse.reshape(st, [2, -1, 4]), tf.sparse.expand_dims(st, 1), tf.sparse.reset_shape(bags)
    tf.sparse.reshape(st, [3])
    tf.sparse.slice(st, [0, 1], [3, 9]), tf.sparse.retain(st, x > 0)
    tf.sparse.concat(1, [bags, bags]), tf.sparse.concat(0, [bags, ids.to_sparse()], True)
    tf.sparse.split(bags, 3, 0)
    tf.sparse.fill_empty_rows(st, y[0])
    tf.sparse.add(st, other), tf.sparse.add(st, tf.ones([4, 4], x.dtype)), tf.sparse.add(st, other, 1.0)
    tf.sparse.maximum(bags, bags * -1), tf.sparse.minimum(bags, bags * -1)
    tf.sparse.reduce_sum(st), tf.sparse.reduce_sum(st, 1), tf.sparse.reduce_sum(st, 0, True)
    tf.sparse.reduce_max(bags, 1), tf.sparse.reduce_sum(bags, 1, output_is_sparse=True)
    tf.sparse.softmax(st)
    tf.shape(st), tf.size(st), tf.rank(st), tf.cast(bags, tf.float32), tf.identity(st)
    tf.sparse.segment_sum(matrix, [0, 3, 3], [0, 0, 2]), tf.sparse.segment_mean(x, [1, 2], [1, 1], 3)
    tf.sparse.segment_sqrt_n(matrix, [0, 3, 3], [0, 0, 2])
    tf.sparse.segment_sum(x, [1, 2], [1, 0])
    tf.nn.embedding_lookup_sparse(matrix, bags, bags.with_values(y), "sqrtn")
    tf.nn.safe_embedding_lookup_sparse(matrix, bags), tf.nn.safe_embedding_lookup_sparse(matrix, ids, default_id=3)
    tf.sparse.bincount(bags, axis=-1), tf.sparse.bincount([3, 9, 3], maxlength=5), tf.math.bincount(bags)
    tf.sparse.cross([tf.constant([["a"]] * 4), bags]), tf.sparse.cross_hashed([bags, bags], 50)
    tf.map_fn(lambda row: row * 2, bags), tf.map_fn(tf.sparse.reduce_sum, bags, tf.int32)
    tf.cond(x[0] > 0, lambda: st, lambda: jumbled)
    tf.while_loop(lambda i, s: i < 2, lambda i, s: (i + 1, tf.sparse.add(s, other)), (0, st))
""")
add(
    "tf.function(tf.sparse.to_dense, input_signature=[tf.SparseTensorSpec(None, x.dtype)])(st)",
    traced=False,
)
add(
    """
    bags, str(bags), bags.shape, tf.type_spec_from_value(bags), tf.SparseTensorSpec()
    tf.SparseTensor([0], [1], [3])
    tf.SparseTensor([[0]], [1, 2], [3])
    tf.SparseTensor([[0]], [1], [3, 3])
    tf.sparse.to_dense(tf.ones([2]))
    tf.sparse.reorder(tf.SparseTensor([[2**40, 1], [5, 2**40]], [1, 2], [2**41, 2**41]))
    tf.sparse.sampled_addmm([[0, 1], [1, 0]], [1.0, 2.0], [2, 2], tf.eye(2), [[1.0, 2], [3, 4]], 2.0)
    tf.sparse.mask(tf.IndexedSlices(y, tf.constant([4, 1, 7])), [1, 9]).indices
    bags + bags
    st * [[1.0], [2.0], [3.0], [4.0]], st / 2.0
    tf.sparse.add(st, jumbled)
    tf.reduce_sum(bags)
    """,
    as_text=True,
)
