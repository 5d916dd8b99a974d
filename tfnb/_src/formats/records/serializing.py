"""tf.io's functions between tensors and the bytes of TensorProtos."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.formats.records.ops import ParseTensor, SerializeTensor
from tfnb._src.library import arrays, math
from tfnb._src.library.control_flow import while_loop
from tfnb._src.library.functional.sequences import map_fn
from tfnb._src.library.sparse.rearranging import from_row_parts, row_at
from tfnb._src.values.sparse_tensor import SparseTensor
from tfnb._src.values.tensor_array import TensorArray


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """A tensor as one string, which `parse_tensor` reads.

    >>> tf.io.parse_tensor(tf.io.serialize_tensor([[1, 2]]), tf.int32).numpy()
    array([[1, 2]], dtype=int32)
    """
    return SerializeTensor(tensor, name=name)


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """The tensor that `serialize_tensor` was given. In a graph, its shape is unknown."""
    return ParseTensor(serialized, out_type=out_type, name=name)


def serialize_sparse(sp_input: Any, out_type: Any = dtypes.string, name: Any = None) -> Tensor:
    """A SparseTensor as three strings: its indices, its values and its shape."""
    if dtypes.as_dtype(out_type) is not dtypes.string:
        raise ValueError("`out_type` must be tf.string.")
    parts = sp_input.indices, sp_input.values, sp_input.dense_shape
    return arrays.stack(list(map(SerializeTensor, parts)), name=name)


def serialize_many_sparse(sp_input: Any, out_type: Any = dtypes.string, name: Any = None) -> Tensor:
    """Three strings for each row of a SparseTensor."""
    rows = math.range(sp_input.dense_shape[0])
    return map_fn(
        lambda index: serialize_sparse(row_at(sp_input, index), out_type),
        rows,
        fn_output_signature=TensorSpec([3], dtypes.string),
        name=name,
    )


def deserialize_many_sparse(
    serialized_sparse: Any, dtype: Any, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """The SparseTensor whose rows these are. `rank` counts the new first axis."""
    rows = convert_to_tensor(serialized_sparse, dtypes.string)
    count, inner = arrays.shape(rows)[0], None if rank is None else rank - 1

    def step(index: Any, *columns: TensorArray) -> Any:
        parts = [ParseTensor(rows[index, i], out_type=x.dtype) for i, x in enumerate(columns[:3])]
        parts.append(arrays.size(parts[1], dtypes.int64))
        return index + 1, *(x.write(index, part) for x, part in zip(columns, parts, strict=True))

    types = dtypes.int64, dtype, dtypes.int64, dtypes.int64
    start = [0, *(TensorArray(each, count, infer_shape=False) for each in types)]
    _, indices, values, shapes, counts = while_loop(lambda i, *_: i < count, step, start, name=name)
    return from_row_parts(
        arrays.ensure_shape(indices.concat(), [None, inner]),
        arrays.ensure_shape(values.concat(), [None]),
        arrays.ensure_shape(shapes.stack(), [None, inner]),
        arrays.ensure_shape(counts.stack(), [None]),
    )
