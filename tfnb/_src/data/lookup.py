"""Lookup tables that are filled from datasets."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.library import arrays
from tfnb._src.library.lookup.initializers import KeyValueTensorInitializer
from tfnb._src.library.lookup.static import StaticHashTable, StaticVocabularyTable

_EVERYTHING = 2**62


class DatasetInitializer(KeyValueTensorInitializer):
    """Fills a table from a dataset of (key, value) pairs, which it reads at once."""

    def __init__(self, dataset: Any) -> None:
        spec = dataset.element_spec
        is_pair = isinstance(spec, tuple) and len(spec) == 2
        if not is_pair or not all(isinstance(x, TensorSpec) and not x.shape.rank for x in spec):
            raise ValueError(f"The elements must be pairs of scalars, not {spec!r}.")
        nothing = dataset.from_tensors(tuple(arrays.zeros([0], x.dtype) for x in spec))
        whole = dataset.batch(_EVERYTHING).concatenate(nothing).take(1)
        super().__init__(*whole.get_single_element())
        self.dataset = dataset


def table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: Any = None,
    hasher_spec: Any = ("fasthash", None),
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """A table of a dataset's (key, value) pairs, or of the first `vocab_size` of them.

    >>> pairs = tf.data.Dataset.from_tensor_slices((["a", "b"], [1, 2]))
    >>> tf.data.experimental.table_from_dataset(pairs)[tf.constant(["b", "c"])].numpy()
    array([ 2, -1], dtype=int32)
    """
    if tuple(hasher_spec) != ("fasthash", None):
        raise NotImplementedError("`hasher_spec` can only be the default one.")
    if vocab_size is not None and vocab_size < 1:
        raise ValueError(f"`vocab_size` must be greater than zero, not {vocab_size}.")
    initializer = DatasetInitializer(dataset if vocab_size is None else dataset.take(vocab_size))
    if num_oov_buckets:
        return StaticVocabularyTable(initializer, num_oov_buckets, key_dtype, name)
    if default_value is None:
        default_value = "" if initializer.value_dtype is dtypes.string else -1
    return StaticHashTable(initializer, default_value, name)


def index_table_from_dataset(
    dataset: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: Any = -1,
    hasher_spec: Any = ("fasthash", None),
    key_dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """A table from each element of a dataset to its position there."""
    pairs = dataset.enumerate().map(lambda index, key: (key, index))
    options = vocab_size, default_value, hasher_spec, key_dtype, name
    return table_from_dataset(pairs, num_oov_buckets, *options)
