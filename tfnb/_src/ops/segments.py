"""Reducing the rows of a tensor in groups, which an id for each row names."""

from typing import Annotated, Any

import torch

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import INDEX, NUMERIC
from tfnb._src.base.shapes import UNKNOWN, TensorShape
from tfnb._src.core.kernel_adapters import same_bits
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Host, T, Tindices
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.creation import ZerosLike
from tfnb._src.ops.gathering import GatherV2
from tfnb._src.ops.joining import ConcatV2
from tfnb._src.ops.summing import Sum

Tnumsegments = Annotated[torch.Tensor, "Tnumsegments"]


@op(T=NUMERIC, Tindices=INDEX | {dtypes.int16}, Tnumsegments=INDEX, unsigned=same_bits)
def UnsortedSegmentSum(data: T, segment_ids: Tindices, num_segments: Host[Tnumsegments]) -> T:
    """Adds each row to the segment that its id names. A row with a negative id is dropped."""
    ids = segment_ids.reshape(-1).long().clamp(-1, num_segments) + 1
    row = data.shape[segment_ids.ndim :]
    table = data.new_zeros(num_segments + 1, *row)
    return table.index_add_(0, ids, data.reshape(len(ids), *row))[1:]


@UnsortedSegmentSum.shape
def _(data: TensorShape, segment_ids: TensorShape, num_segments: Any) -> TensorShape:
    if data.rank is None or segment_ids.rank is None:
        return UNKNOWN
    return [num_segments] + data[segment_ids.rank :]


@UnsortedSegmentSum.gradient
def _(upstream: Tensor, segment_ids: Tensor) -> Tensor:
    return GatherV2(upstream, segment_ids, 0)
