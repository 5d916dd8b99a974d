"""Tensors whose rows differ in length."""

from tfnb._src.library.ragged.creation import (
    constant,
    map_flat_values,
    range,
    row_splits_to_segment_ids,
    segment_ids_to_row_splits,
)
from tfnb._src.library.ragged.crossing import cross, cross_hashed
from tfnb._src.library.ragged.gathering import boolean_mask
from tfnb._src.library.ragged.joining import stack, stack_dynamic_partitions

__all__ = [
    "boolean_mask",
    "constant",
    "cross",
    "cross_hashed",
    "map_flat_values",
    "range",
    "row_splits_to_segment_ids",
    "segment_ids_to_row_splits",
    "stack",
    "stack_dynamic_partitions",
]
