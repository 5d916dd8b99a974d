"""How a user says which features of an Example to parse, and as what."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfnb._src.base import dtypes


class FixedLenFeature(NamedTuple):
    """A dense tensor. Without a `default_value`, every example must have it."""

    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of rows of one shape. In a batch they are padded with `default_value`."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class VarLenFeature(NamedTuple):
    """Any number of values, as a SparseTensor."""

    dtype: Any


class SparseFeature(NamedTuple):
    """A SparseTensor whose indices and values are features of their own."""

    index_key: Any
    value_key: str
    dtype: Any
    size: Any
    already_sorted: bool = False


class RowSplits(NamedTuple):
    key: str


class RowLengths(NamedTuple):
    key: str


class RowStarts(NamedTuple):
    key: str


class RowLimits(NamedTuple):
    key: str


class ValueRowIds(NamedTuple):
    key: str


class UniformRowLength(NamedTuple):
    length: int


PARTITIONS = (RowSplits, RowLengths, RowStarts, RowLimits, ValueRowIds, UniformRowLength)


class RaggedFeature(NamedTuple):
    """A RaggedTensor. Each of `partitions`, the outermost first, cuts the values into rows."""

    dtype: Any
    value_key: str | None = None
    partitions: Any = ()
    row_splits_dtype: Any = dtypes.int32
    validate: bool = False  # the partitions are always checked


for _partition in PARTITIONS:
    setattr(RaggedFeature, _partition.__name__, _partition)
