"""Making, shaping and indexing tensors. `__all__` lists what stands directly under tf."""

from tfnb._src.library.arrays.creation import constant, fill, ones, ones_like, zeros, zeros_like
from tfnb._src.library.arrays.diagonals import eye
from tfnb._src.library.arrays.gathering import gather, gather_nd
from tfnb._src.library.arrays.grids import meshgrid, one_hot
from tfnb._src.library.arrays.indexing import newaxis, slice, strided_slice
from tfnb._src.library.arrays.joining import concat, parallel_stack, split, stack, unstack
from tfnb._src.library.arrays.masking import (
    boolean_mask,
    sequence_mask,
    unique,
    unique_with_counts,
    where,
)
from tfnb._src.library.arrays.measuring import (
    broadcast_dynamic_shape,
    broadcast_static_shape,
    get_static_value,
    is_symbolic_tensor,
    is_tensor,
    rank,
    shape,
    shape_n,
    size,
)
from tfnb._src.library.arrays.padding import pad, repeat, reverse, roll, tile
from tfnb._src.library.arrays.reshaping import (
    broadcast_to,
    expand_dims,
    reshape,
    squeeze,
    transpose,
)
from tfnb._src.library.arrays.scattering import (
    scatter_nd,
    tensor_scatter_nd_add,
    tensor_scatter_nd_max,
    tensor_scatter_nd_min,
    tensor_scatter_nd_sub,
    tensor_scatter_nd_update,
)
from tfnb._src.library.arrays.unchanged import (
    bitcast,
    ensure_shape,
    guarantee_const,
    identity,
    identity_n,
    stop_gradient,
)

__all__ = [
    "bitcast",
    "boolean_mask",
    "broadcast_dynamic_shape",
    "broadcast_static_shape",
    "broadcast_to",
    "concat",
    "constant",
    "ensure_shape",
    "expand_dims",
    "eye",
    "fill",
    "gather",
    "gather_nd",
    "get_static_value",
    "guarantee_const",
    "identity",
    "identity_n",
    "is_symbolic_tensor",
    "is_tensor",
    "meshgrid",
    "newaxis",
    "one_hot",
    "ones",
    "ones_like",
    "pad",
    "parallel_stack",
    "rank",
    "repeat",
    "reshape",
    "reverse",
    "roll",
    "scatter_nd",
    "sequence_mask",
    "shape",
    "shape_n",
    "size",
    "slice",
    "split",
    "squeeze",
    "stack",
    "stop_gradient",
    "strided_slice",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_max",
    "tensor_scatter_nd_min",
    "tensor_scatter_nd_sub",
    "tensor_scatter_nd_update",
    "tile",
    "transpose",
    "unique",
    "unique_with_counts",
    "unstack",
    "where",
    "zeros",
    "zeros_like",
]
