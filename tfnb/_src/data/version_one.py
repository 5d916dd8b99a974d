"""TensorFlow 1's iterators, which keep their place in a session from one run to the next."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import nest
from tfnb._src.core.context import executing_eagerly
from tfnb._src.data import ops
from tfnb._src.data.iterator import Iterator


def make_one_shot_iterator(dataset: Any) -> Iterator:
    """An iterator that each session starts when it first asks for an element."""
    if executing_eagerly():
        return iter(dataset)
    return Iterator(ops.OpenIterator([dataset._handle], key=object()), dataset.element_spec)


def make_initializable_iterator(dataset: Any, shared_name: str | None = None) -> Iterator:
    """An iterator that goes to the start whenever its `initializer` runs, which may need feeds."""
    if executing_eagerly():
        raise RuntimeError("`make_initializable_iterator` is for graphs. Use `iter(dataset)`.")
    key = (Iterator, shared_name) if shared_name else object()
    iterator: Any = Iterator(ops.OpenIterator([], key=key), dataset.element_spec)
    iterator.initializer = ops.OpenIterator([dataset._handle], key=key, restarts=True).op
    return iterator


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    """The shape of each part of an element."""
    return nest.map_structure(lambda spec: spec.shape, dataset_or_iterator.element_spec)


def get_output_types(dataset_or_iterator: Any) -> Any:
    """The dtype of each part of an element."""
    return nest.map_structure(lambda spec: spec.dtype, dataset_or_iterator.element_spec)
