"""IndexedSlices: a gradient that is zero but for a few rows."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.base.nest import CompositeTensor
from tfnb._src.base.shapes import TensorShape, as_shape
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.inference import known_value
from tfnb._src.core.op_def import registry
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec, TypeSpec


class IndexedSlices(CompositeTensor):
    """Rows of a larger tensor. Row `indices[i]` has `values[i]` added to it, repeats and all.

    >>> rows = tf.IndexedSlices(tf.constant([5.0, 1.0]), tf.constant([2, 2]), tf.constant([3]))
    >>> tf.convert_to_tensor(rows).numpy()
    array([0., 0., 6.], dtype=float32)
    """

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self.values = values
        self.indices = indices
        self.dense_shape = dense_shape

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def device(self) -> str:
        return self.values.device

    @property
    def shape(self) -> TensorShape:
        """What is known of the dense shape."""
        return TensorShape(known_value(self.dense_shape))

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        if self.dense_shape is None:
            raise ValueError(f"Cannot make a tensor of {self}, which has no dense_shape.")
        # The op's own gradient makes IndexedSlices, so its module imports this one.
        add_up = registry["UnsortedSegmentSum"]
        rows = self.shape[0] or convert_to_tensor(self.dense_shape)[0]
        return add_up(self.values, self.indices, rows, name=name)

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    @property
    def _type_spec(self) -> IndexedSlicesSpec:
        values, indices = convert_to_tensor(self.values), convert_to_tensor(self.indices)
        has_shape = self.dense_shape is not None
        return IndexedSlicesSpec(
            TensorShape([self.shape[0]]) + values.shape[1:],
            values.dtype,
            indices.dtype,
            convert_to_tensor(self.dense_shape).dtype if has_shape else None,
            indices.shape,
        )

    def __str__(self) -> str:
        shape = "" if self.dense_shape is None else f", dense_shape={self.dense_shape!s}"
        return f"IndexedSlices(indices={self.indices!s}, values={self.values!s}{shape})"


class IndexedSlicesSpec(TypeSpec):
    """The type of an IndexedSlices.

    >>> tf.IndexedSlicesSpec([None, 3]).value_type is tf.IndexedSlices
    True
    """

    value_type = IndexedSlices

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        indices_dtype: Any = dtypes.int64,
        dense_shape_dtype: Any = None,
        indices_shape: Any = None,
    ) -> None:
        self._shape = as_shape(shape)
        self._dtype = dtypes.as_dtype(dtype)
        self._indices_dtype = dtypes.as_dtype(indices_dtype)
        self._dense_shape_dtype = dense_shape_dtype and dtypes.as_dtype(dense_shape_dtype)
        self._indices_shape = as_shape(indices_shape).with_rank(1)

    def _serialize(self) -> tuple[Any, ...]:
        types = self._dtype, self._indices_dtype, self._dense_shape_dtype
        return self._shape, *types, self._indices_shape

    @property
    def _component_specs(self) -> tuple[TensorSpec, ...]:
        values = TensorSpec(self._indices_shape + self._shape[1:], self._dtype)
        indices = TensorSpec(self._indices_shape, self._indices_dtype)
        if self._dense_shape_dtype is None:
            return values, indices
        return values, indices, TensorSpec([self._shape.rank], self._dense_shape_dtype)

    def _to_components(self, value: IndexedSlices) -> tuple[Any, ...]:
        parts = (value.values, value.indices, value.dense_shape)
        return parts[: 2 if value.dense_shape is None else 3]

    def _from_components(self, components: Any) -> IndexedSlices:
        return IndexedSlices(*components)


def densified(gradient: Any) -> Any:
    return gradient.__tf_tensor__() if type(gradient) is IndexedSlices else gradient
