"""The class methods that make a RaggedTensor."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.inference import known_value
from tfnb._src.core.tensor import Tensor
from tfnb._src.values.index_math import require
from tfnb._src.values.ragged import dense, rows
from tfnb._src.values.ragged.partition import RowPartition


def _made(values: Any, validate: bool, make: Callable[..., RowPartition], *args: Any) -> Any:
    if not isinstance(validate, bool):
        raise TypeError(f"`validate` must be a bool, not {validate!r}.")
    values = rows.as_rows(values)
    values.shape.with_rank_at_least(1)
    cut = make(*args, validate=validate, dtype_hint=rows.splits_dtype(values))
    result = rows.partitioned(values, cut)
    rows.splits_dtype(result, values)
    if validate:
        fits = cut.nvals() == rows.row_count(values, cut.dtype)
        problem = "The rows must hold as many values as there are"
        if known_value(fits) is False:
            problem += f": they hold {cut.static_nvals}, and there are {values.shape[0]}"
        require(fits, problem)
    return result


def _count(values: Any) -> Any:
    values = rows.as_rows(values)
    values.shape.with_rank_at_least(1)
    return rows.row_count(values, rows.splits_dtype(values))


def _levels(nested: Any, name: str) -> list[Any]:
    if isinstance(nested, Tensor):
        raise TypeError(f"`{name}` must be a list of tensors, and not one tensor.")
    return list(nested)[::-1]


class Factories(rows.Rows):
    """Each takes the values, and one description of how they are cut into rows."""

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> Any:
        """From where each row starts, followed by where the last one ends.

        >>> tf.RaggedTensor.from_row_splits([1, 2, 3], [0, 2, 2, 3])
        <tf.RaggedTensor [[1, 2], [], [3]]>
        """
        return _made(values, validate, RowPartition.from_row_splits, row_splits)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> Any:
        """From the length of each row.

        >>> tf.RaggedTensor.from_row_lengths([1, 2, 3], [2, 0, 1])
        <tf.RaggedTensor [[1, 2], [], [3]]>
        """
        return _made(values, validate, RowPartition.from_row_lengths, row_lengths)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> Any:
        """From where each row starts."""
        return _made(values, validate, RowPartition.from_row_starts, row_starts, _count(values))

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> Any:
        """From where each row ends."""
        return _made(values, validate, RowPartition.from_row_limits, row_limits)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: Any,
        nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """From the row of each value. `nrows` allows for empty rows at the end.

        >>> tf.RaggedTensor.from_value_rowids([1, 2, 3], [0, 0, 2], nrows=4)
        <tf.RaggedTensor [[1, 2], [], [3], []]>
        """
        return _made(values, validate, RowPartition.from_value_rowids, value_rowids, nrows)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: str | None = None,
    ) -> Any:
        """With rows of one length, which makes a uniform axis outside of ragged ones."""
        make = RowPartition.from_uniform_row_length
        return _made(values, validate, make, uniform_row_length, _count(values), nrows)

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: Any,
        nested_row_splits: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """From the row splits of each ragged axis, the outermost first."""
        for splits in _levels(nested_row_splits, "nested_row_splits"):
            flat_values = cls.from_row_splits(flat_values, splits, validate=validate)
        return flat_values

    @classmethod
    def from_nested_row_lengths(
        cls,
        flat_values: Any,
        nested_row_lengths: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """From the row lengths of each ragged axis, the outermost first."""
        for lengths in _levels(nested_row_lengths, "nested_row_lengths"):
            flat_values = cls.from_row_lengths(flat_values, lengths, validate=validate)
        return flat_values

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Any,
        nested_nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """From the row ids of each ragged axis, the outermost first."""
        ids = _levels(nested_value_rowids, "nested_value_rowids")
        counts = (
            [None] * len(ids) if nested_nrows is None else _levels(nested_nrows, "nested_nrows")
        )
        if len(counts) != len(ids):
            raise ValueError("`nested_nrows` must be as long as `nested_value_rowids`.")
        for rowids, nrows in zip(ids, counts, strict=True):
            flat_values = cls.from_value_rowids(flat_values, rowids, nrows, validate=validate)
        return flat_values

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> Any:
        """From a dense tensor, each row cut to its length, or rid of the padding at its end.

        >>> tf.RaggedTensor.from_tensor([[1, 0, 2], [3, 0, 0]], padding=0)
        <tf.RaggedTensor [[1, 0, 2], [3]]>
        """
        dtype = dtypes.as_dtype(row_splits_dtype)
        return dense.from_tensor(tensor, lengths, padding, ragged_rank, dtype)

    @classmethod
    def from_sparse(
        cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> Any:
        """From a sparse matrix in which each row's values stand together at its start."""
        return dense.from_sparse(st_input, dtypes.as_dtype(row_splits_dtype))
