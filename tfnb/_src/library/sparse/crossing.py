"""Feature crosses as sparse tensors."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.tensor import Tensor
from tfnb._src.library.ragged import crossing
from tfnb._src.values.sparse_tensor import SparseTensor


def _sparse_first(inputs: Any) -> list[Any]:
    """The order in which TensorFlow crosses them, which the strings and the hashes show."""
    if not isinstance(inputs, (list, tuple)):
        raise TypeError("`inputs` must be a list.")
    if not all(isinstance(x, (SparseTensor, Tensor)) for x in inputs):
        raise TypeError("Each of `inputs` must be a SparseTensor or a Tensor.")
    return sorted(inputs, key=lambda x: isinstance(x, Tensor))


def cross(inputs: Any, name: str | None = None, separator: str | None = None) -> SparseTensor:
    """Each combination of the inputs' values, row by row, as strings joined by "_X_".

    >>> tf.sparse.cross([tf.constant([["a", "b"]]), tf.constant([["c"]])]).values.numpy()
    array([b'a_X_c', b'b_X_c'], dtype=object)
    """
    separator = "_X_" if separator is None else separator
    return crossing.joined_cross(_sparse_first(inputs), separator).to_sparse()


def cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """A hash of each combination of the inputs' values, below `num_buckets` unless that is 0."""
    return crossing.cross_hashed(_sparse_first(inputs), num_buckets, hash_key).to_sparse()
