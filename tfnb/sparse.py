"""Tensors that are mostly zeros."""

from tfnb._src.library.sparse.arithmetic import (
    add,
    maximum,
    minimum,
    reduce_max,
    reduce_sum,
    sampled_addmm,
    softmax,
    sparse_dense_matmul,
)
from tfnb._src.library.sparse.conversion import (
    eye,
    fill_empty_rows,
    from_dense,
    map_values,
    mask,
    reset_shape,
    retain,
    to_dense,
    to_indicator,
)
from tfnb._src.library.sparse.counting import bincount
from tfnb._src.library.sparse.crossing import cross, cross_hashed
from tfnb._src.library.sparse.rearranging import (
    concat,
    expand_dims,
    reorder,
    reshape,
    slice,
    split,
    transpose,
)
from tfnb._src.library.sparse.segments import segment_mean, segment_sqrt_n, segment_sum
from tfnb._src.values.sparse_tensor import SparseTensor

__all__ = [
    "SparseTensor",
    "add",
    "bincount",
    "concat",
    "cross",
    "cross_hashed",
    "expand_dims",
    "eye",
    "fill_empty_rows",
    "from_dense",
    "map_values",
    "mask",
    "maximum",
    "minimum",
    "reduce_max",
    "reduce_sum",
    "reorder",
    "reset_shape",
    "reshape",
    "retain",
    "sampled_addmm",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "slice",
    "softmax",
    "sparse_dense_matmul",
    "split",
    "to_dense",
    "to_indicator",
    "transpose",
]
