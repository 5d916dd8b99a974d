"""Older ops of TensorFlow's, and those that only its gradients use, in terms of ours."""

from typing import Any

from tfnb._src.autodiff import vector_space
from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.graphdef.twins import twin
from tfnb._src.ops.arithmetic import RealDiv
from tfnb._src.ops.casting import Cast
from tfnb._src.ops.comparison import NotEqual
from tfnb._src.ops.creation import OnesLike
from tfnb._src.ops.division import TruncateDiv, TruncateMod
from tfnb._src.ops.elementwise import Conj, conjugate
from tfnb._src.ops.finding import Where
from tfnb._src.ops.gathering import GatherV2
from tfnb._src.ops.identity import Identity
from tfnb._src.ops.joining import ConcatV2
from tfnb._src.ops.matmul import BatchMatMulV2
from tfnb._src.ops.measuring import Rank, Shape
from tfnb._src.ops.padding import MirrorPad
from tfnb._src.ops.powers import Reciprocal, Sqrt
from tfnb._src.ops.ranges import Range
from tfnb._src.ops.reductions import All, Max
from tfnb._src.ops.reshaping import ExpandDims, Reshape
from tfnb._src.ops.rounding import Abs
from tfnb._src.ops.scans import Prod
from tfnb._src.ops.scattering import ScatterNd, TensorScatterUpdate
from tfnb._src.ops.segments import UnsortedSegmentSum
from tfnb._src.ops.selecting import Maximum, Minimum
from tfnb._src.ops.sorting import TopKV2
from tfnb._src.ops.special import Sigmoid
from tfnb._src.ops.summing import Sum
from tfnb._src.ops.transposing import Transpose
from tfnb._src.ops.variables import ReadVariableOp

twin("Snapshot", "DeepCopy", "GuaranteeConst")(lambda x: Identity(x))
twin("Inv")(lambda x: Reciprocal(x))
twin("Mod")(lambda x, y: TruncateMod(x, y))
twin("Div")(lambda x, y: (TruncateDiv if x.dtype.is_integer else RealDiv)(x, y))
twin("Concat")(lambda axis, *values: ConcatV2(list(values), axis))
twin("Gather")(lambda params, indices: GatherV2(params, indices, 0))
twin("ClipByValue")(lambda x, low, high: Maximum(Minimum(x, high), low))
twin("ConjugateTranspose")(lambda x, p: Transpose(Conj(x) if x.dtype.is_complex else x, p))
twin("SoftplusGrad")(lambda upstream, x: upstream * Sigmoid(x))
twin("SoftsignGrad")(lambda upstream, x: upstream / (1 + Abs(x)) ** 2)


@twin("BatchMatMul", "BatchMatMulV3")
def _(
    x: Tensor, y: Tensor, *, adj_x: bool = False, adj_y: bool = False, Tout: DType = dtypes.variant
) -> Tensor:
    if Tout not in (x._dtype, dtypes.variant):
        raise ValueError("A product in another dtype than its factors' is not supported")
    return BatchMatMulV2(x, y, adj_x=adj_x, adj_y=adj_y)


@twin("TopK", outputs=("values", "indices"))
def _(x: Tensor, *, k: int, sorted: bool = True) -> Any:
    return TopKV2(x, k, sorted=sorted)


@twin("ShapeN")
def _(*tensors: Tensor, out_type: DType = dtypes.int32) -> Any:
    return [Shape(x, out_type=out_type) for x in tensors]


@twin("FakeParam")
def _(*, dtype: DType, shape: TensorShape) -> Tensor:
    return vector_space.zeros([size or 0 for size in shape or []], dtype)


@twin("ResourceGather", applies=lambda _, attr: "batch_dims" in attr and attr["batch_dims"].i != 0)
def _(handle: Tensor, indices: Tensor, *, dtype: DType, batch_dims: int) -> Tensor:
    return GatherV2(ReadVariableOp(handle, dtype=dtype), indices, batch_dims, batch_dims=batch_dims)


@twin("BiasAddGrad")
def _(upstream: Tensor, *, data_format: str = "NHWC") -> Tensor:
    rank = Rank(upstream)
    if data_format == "NCHW":
        return Sum(upstream, ConcatV2([[0], Range(2, rank, 1)], 0))
    return Sum(upstream, Range(0, rank - 1, 1))


@twin("MirrorPadGrad")
def _(upstream: Tensor, paddings: Any, *, mode: str) -> Tensor:
    """Pads the position of each element, which tells where each gradient belongs."""
    shape = Shape(upstream) - Cast(Sum(paddings, 1), DstT=dtypes.int32)
    count = Prod(shape, 0)
    positions = MirrorPad(Reshape(Range(0, count, 1), shape), paddings, mode=mode)
    return Reshape(UnsortedSegmentSum(upstream, positions, count), shape)


@twin("ConcatOffset")
def _(axis: Any, *shapes: Any) -> Any:
    """Where each piece of a concatenation starts."""
    rank = Shape(shapes[0])
    place = Reshape(axis % rank[0], [1, 1])
    mask = ScatterNd(place, convert_to_tensor([1], shapes[0].dtype), rank)
    offsets = [mask * 0]
    for shape in shapes[:-1]:
        offsets.append(offsets[-1] + shape * mask)
    return offsets


@twin("DynamicStitch", "ParallelDynamicStitch")
def _(*inputs: Any) -> Tensor:
    """The rows of several tensors, each put at its index. A later one wins."""
    count = len(inputs) // 2
    places = [Reshape(indices, [-1, 1]) for indices in inputs[:count]]
    row = Shape(inputs[count])[Rank(inputs[0]) :]
    length = Maximum(Max(ConcatV2([*places, [[-1]]], 0), [0, 1]) + 1, 0)
    merged = vector_space.zeros(ConcatV2([[length], row], 0), inputs[count].dtype)
    for place, rows in zip(places, inputs[count:], strict=True):
        rows = Reshape(rows, ConcatV2([Shape(place)[:1], row], 0))
        merged = TensorScatterUpdate(merged, place, rows)
    return merged


@twin("EuclideanNorm")
def _(x: Tensor, axes: Any, *, keep_dims: bool = False) -> Tensor:
    squares = Sum(x * conjugate(x), axes, keep_dims=keep_dims)
    if x.dtype.is_integer:
        return Cast(Sqrt(Cast(squares, DstT=dtypes.float64)), DstT=x.dtype)
    return Sqrt(squares)


@twin("ListDiff", outputs=("out", "idx"))
def _(x: Tensor, y: Tensor, *, out_idx: DType = dtypes.int32) -> Any:
    """The elements of `x` that are not in `y`, and their places."""
    is_kept = All(NotEqual(ExpandDims(x, 1), y), 1)
    places = Cast(Reshape(Where(is_kept), [-1]), DstT=out_idx)
    return GatherV2(x, places, 0), places


@twin("SegmentMean")
def _(data: Tensor, ids: Tensor) -> Tensor:
    count = Maximum(Max(ids, 0) + 1, 0)
    sums, sizes = (UnsortedSegmentSum(x, ids, count) for x in (data, OnesLike(data)))
    return (TruncateDiv if data.dtype.is_integer else RealDiv)(sums, Maximum(sizes, 1))
