"""Combining chosen rows of a dense table, which is how a bag of ids gets one embedding."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.library import arrays, math
from tfnb._src.library.nn.embeddings import embedding_lookup
from tfnb._src.library.sparse.conversion import fill_empty_rows, retain
from tfnb._src.library.sparse.rearranging import reshape
from tfnb._src.ops.segments import UnsortedSegmentSum
from tfnb._src.values.index_math import (
    as_index,
    joined,
    largest,
    require,
    take,
)
from tfnb._src.values.ragged import rows
from tfnb._src.values.sparse_tensor import SparseTensor

_COMBINERS = ("mean", "sqrtn", "sum")


def _upright(vector: Any, like: Any) -> Any:
    """A vector shaped to broadcast against the rows of another tensor."""
    return arrays.reshape(vector, joined([-1], arrays.ones_like(arrays.shape(like)[1:])))


def _combined(items: Any, weights: Any, ids: Any, count: Any, combiner: str) -> Any:
    require((ids[:1] >= 0) & (ids[-1:] < count), "A segment id is out of range")
    require(ids[1:] >= ids[:-1], "The segment ids must be sorted")
    if weights is not None:
        items *= _upright(weights, items)
    total = UnsortedSegmentSum(items, ids, count)
    if combiner == "sum":
        return total
    weights = arrays.ones_like(ids, items.dtype) if weights is None else weights
    norms = UnsortedSegmentSum(weights if combiner == "mean" else weights * weights, ids, count)
    # The root of zero has no gradient, so an empty segment must not reach it.
    is_empty = norms == 0
    norms = arrays.where(is_empty, arrays.ones_like(norms), norms)
    quotient = total / _upright(norms if combiner == "mean" else math.sqrt(norms), total)
    return arrays.where(_upright(is_empty, total), arrays.zeros_like(total), quotient)


def _segments(
    combiner: str, data: Any, indices: Any, segment_ids: Any, count: Any, sparse_gradient: bool
) -> Any:
    data, ids = convert_to_tensor(data), as_index(segment_ids)
    if not sparse_gradient:
        data = arrays.reshape(data, arrays.shape(data))  # its gradient is dense
    items = take(data, convert_to_tensor(indices, dtype_hint=dtypes.int32))
    count = largest(ids, -1) + 1 if count is None else as_index(count)
    return _combined(items, None, ids, count, combiner)


def segment_sum(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: Any = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Any:
    """Adds row `indices[i]` of `data` to segment `segment_ids[i]`. Those must be sorted.

    >>> tf.sparse.segment_sum([10, 20, 30], indices=[0, 2, 1], segment_ids=[0, 0, 1]).numpy()
    array([40, 20], dtype=int32)
    """
    return _segments("sum", data, indices, segment_ids, num_segments, sparse_gradient)


def segment_mean(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: Any = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Any:
    """As `segment_sum`, divided by the number of rows in each segment."""
    return _segments("mean", data, indices, segment_ids, num_segments, sparse_gradient)


def segment_sqrt_n(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: Any = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Any:
    """As `segment_sum`, divided by the square root of the number of rows in each segment."""
    return _segments("sqrtn", data, indices, segment_ids, num_segments, sparse_gradient)


def _as_sparse(x: Any, name: str) -> Any:
    if not isinstance(x, SparseTensor) and not rows.is_ragged(x):
        raise TypeError(f"`{name}` must be a SparseTensor or a RaggedTensor, not {x!r:.60}.")
    return x.to_sparse() if rows.is_ragged(x) else x


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    combiner: str | None = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """One embedding for each row of ids: their weighted "mean" (the default), "sum" or "sqrtn".

    Empty rows at the end are left out. `safe_embedding_lookup_sparse` keeps them.

    >>> ids = tf.ragged.constant([[0, 1], [1]])
    >>> tf.nn.embedding_lookup_sparse(tf.constant([[2.0], [4.0]]), ids, None).numpy().tolist()
    [[3.0], [4.0]]
    """
    combiner = combiner or "mean"
    if combiner not in _COMBINERS:
        raise ValueError(f"`combiner` must be one of {_COMBINERS}, not {combiner!r}.")
    ids = _as_sparse(sp_ids, "sp_ids")
    items, weights = embedding_lookup(params, ids.values, max_norm), None
    dtype = items.dtype
    items = math.cast(items, dtypes.float32) if dtype.size == 2 else items
    if sp_weights is not None:
        weights = math.cast(_as_sparse(sp_weights, "sp_weights").values, items.dtype)
        weights.shape.assert_is_compatible_with(ids.values.shape)
    rowids = ids.indices[:, 0]
    return math.cast(_combined(items, weights, rowids, largest(rowids, -1) + 1, combiner), dtype)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str = "mean",
    default_id: int | None = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """As `embedding_lookup_sparse`, along the last axis of ids of any rank.

    Negative ids are dropped, and so are those with no positive weight, unless the combiner is
    "sum". A row that has none left gets the embedding of `default_id`, or else zeros.

    >>> ids = tf.ragged.constant([[1, -1], []])
    >>> tf.nn.safe_embedding_lookup_sparse(tf.constant([[2.0], [4.0]]), ids).numpy().tolist()
    [[4.0], [0.0]]
    """
    if embedding_weights is None:
        raise ValueError("`embedding_weights` cannot be None.")
    given = _as_sparse(sparse_ids, "sparse_ids")
    outer = given.dense_shape[:-1]
    ids = reshape(given, [math.reduce_prod(outer), given.dense_shape[-1]])
    keep, weights = ids.values >= 0, None
    if sparse_weights is not None:
        weights = ids.with_values(_as_sparse(sparse_weights, "sparse_weights").values)
        keep = keep if combiner == "sum" else keep & (weights.values > 0)
        weights, _ = fill_empty_rows(retain(weights, keep), 1)
    ids, is_empty = fill_empty_rows(retain(ids, keep), default_id or 0)
    result = embedding_lookup_sparse(embedding_weights, ids, weights, combiner, max_norm)
    if default_id is None:
        result = arrays.where(_upright(is_empty, result), arrays.zeros_like(result), result)
    inner = result.shape[1:]
    result = arrays.reshape(result, joined(outer, arrays.shape(result, dtypes.int64)[1:]))
    result.set_shape(given.shape[:-1] + inner)
    return result
