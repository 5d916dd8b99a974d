"""Joining strings and splitting them. The pieces of a split make a ragged axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library import arrays
from tfnb._src.library.ragged.reductions import reduced
from tfnb._src.ops.strings.joining import (
    ReduceJoin,
    StringJoin,
    StringNGrams,
    StringSplit,
    StringSplitV2,
    UnsortedSegmentJoin,
)
from tfnb._src.values.index_math import count_to, size_at
from tfnb._src.values.ragged import rows
from tfnb._src.values.ragged.partition import RowPartition, of_rowids


@overloadable
def join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """Joins the strings that are in the same place in each of a list of tensors.

    >>> tf.strings.join([["a", "b"], "!"], separator=" ").numpy()
    array([b'a !', b'b !'], dtype=object)
    """
    inputs = arrays.unstack(inputs) if isinstance(inputs, Tensor) else inputs
    if isinstance(inputs, (list, tuple)) and not inputs:
        return convert_to_tensor("")
    return StringJoin(inputs, separator=separator, name=name)


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Any:
    """Joins the strings along some axes, or all.

    >>> tf.strings.reduce_join([["a", "b"], ["c", "d"]], axis=-1, separator=" ").numpy()
    array([b'a b', b'c d'], dtype=object)
    """
    x = rows.as_rows(inputs, dtype_hint=dtypes.string)
    if rows.is_ragged(x):
        return reduced(
            lambda dense, axes: reduce_join(dense, axes, separator=separator),
            lambda *segments: UnsortedSegmentJoin(*segments, separator=separator),
            x,
            axis,
            keepdims,
        )
    axis = count_to(arrays.rank(x), dtypes.int32)[::-1] if axis is None else axis
    return ReduceJoin(x, axis, keep_dims=bool(keepdims), separator=separator, name=name)


def unsorted_segment_join(
    inputs: Any, segment_ids: Any, num_segments: Any, separator: str = "", name: str | None = None
) -> Tensor:
    """Joins the strings that have the same segment id.

    >>> tf.strings.unsorted_segment_join(["a", "b", "c"], [1, 0, 1], 2).numpy()
    array([b'b', b'ac'], dtype=object)
    """
    return UnsortedSegmentJoin(inputs, segment_ids, num_segments, separator=separator, name=name)


def with_pieces(input: Any, cut: Callable[[Tensor], Any]) -> Any:
    """Gives strings of any shape a last, ragged axis. `cut` does that for a vector."""
    x = rows.as_rows(input, dtype_hint=dtypes.string)
    flat = rows.flat_values(x)
    sizes = [size_at(flat, axis) for axis in range(rows.known_rank(flat, "Splitting strings"))]
    pieces = cut(arrays.reshape(flat, [-1]))

    def arranged(ragged: Any) -> Any:
        ragged = rows.grouped(ragged, sizes)
        if not rows.is_ragged(x):
            return ragged
        return rows.partitioned(
            ragged.with_row_splits_dtype(rows.splits_dtype(x)), *rows.partitions(x)
        )

    return tuple(map(arranged, pieces)) if isinstance(pieces, tuple) else arranged(pieces)


def _from_sparse(vector: Tensor, indices: Any, values: Any, shape: Any) -> Any:
    return rows.partitioned(values, of_rowids(indices[:, 0], size_at(vector, 0)))


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Splits as Python's `split` does: at each `sep`, or else at runs of white space.

    >>> tf.strings.split(["to be", "or"])
    <tf.RaggedTensor [[b'to', b'be'], [b'or']]>
    """
    x, sep = rows.as_rows(input, dtype_hint=dtypes.string), "" if sep is None else sep

    def cut(vector: Tensor) -> Any:
        return _from_sparse(vector, *StringSplitV2(vector, sep, maxsplit=maxsplit, name=name))

    if x.shape.rank is None:
        return cut(x)
    if x.shape.rank == 0:  # a line of a dataset, most often, so this way is kept short
        return StringSplitV2(arrays.reshape(x, [1]), sep, maxsplit=maxsplit, name=name)[1]
    return with_pieces(x, cut)


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Splits each string into its bytes.

    >>> tf.strings.bytes_split(["ab", ""])
    <tf.RaggedTensor [[b'a', b'b'], []]>
    """
    return with_pieces(input, lambda x: _from_sparse(x, *StringSplit(x, "", name=name)))


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    """Joins each run of `ngram_width` neighbours along the last axis. It may be a list of widths.

    `pad_values` is a string, or a pair, to put at the two ends. With `preserve_short_sequences`,
    a row that is too short for any run gives one all the same.

    >>> tf.strings.ngrams(["a", "b", "c"], 2).numpy()
    array([b'a b', b'b c'], dtype=object)
    """
    pads = pad_values if isinstance(pad_values, (list, tuple)) else [pad_values or ""] * 2
    if len(pads) != 2 or not all(isinstance(pad, (str, bytes)) for pad in pads):
        raise TypeError("`pad_values` must be a string, a pair of them, or None.")
    if padding_width is not None and (padding_width < 1 or pad_values is None):
        raise ValueError("`padding_width` must be positive, and needs `pad_values`.")
    widths = list(ngram_width) if isinstance(ngram_width, (list, tuple)) else [ngram_width]
    if any(width < 1 for width in widths):
        raise ValueError(f"Every width must be positive, but `ngram_width` is {ngram_width}.")
    pad_width = 0 if pad_values is None else padding_width or -1

    x = rows.as_rows(data, dtypes.string)
    rank = rows.known_rank(x, "ngrams")
    if rank == 0:
        raise ValueError("`data` cannot be a scalar.")
    whole = rows.with_ragged_rank(rows.with_new_axis(x, 0) if rank == 1 else x, max(rank - 1, 1))
    *outer, last = rows.partitions(whole)
    values, splits = StringNGrams(
        whole.flat_values,
        last.row_splits(),
        separator=separator,
        ngram_widths=widths,
        left_pad=pads[0],
        right_pad=pads[1],
        pad_width=pad_width,
        preserve_short_sequences=preserve_short_sequences,
        Tsplits=last.dtype,
        name=name,
    )
    result = rows.partitioned(values, *outer, RowPartition(splits))
    return result if rows.is_ragged(x) else values if rank == 1 else result.to_tensor()
