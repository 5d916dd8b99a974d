"""TensorArray: a list of tensors that a graph loop can carry."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

from tfnb._src.base import dtypes, errors, shapes
from tfnb._src.base.dtypes import DType
from tfnb._src.base.nest import CompositeTensor
from tfnb._src.base.shapes import TensorShape, as_shape
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor, to_indices
from tfnb._src.core.inference import known_value
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec, TypeSpec
from tfnb._src.ops import tensor_list_rows as rows
from tfnb._src.ops import tensor_lists as lists
from tfnb._src.ops.creation import ZerosLike


class TensorArray(CompositeTensor):
    """A list of tensors of one dtype. Gradients pass through it.

    Always keep what `write` returns. Eagerly it also changes this array, but in a tf.function it
    does not. Eagerly, too, reading an item clears it, unless `clear_after_read` is False.

    >>> squares = tf.TensorArray(tf.int32, size=3)
    >>> for i in range(3):
    ...     squares = squares.write(i, i * i)
    >>> squares.stack().numpy()
    array([0, 1, 4], dtype=int32)
    """

    handle = None

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Any = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise ValueError("`handle` is not supported: a TensorArray is a value, its `flow`.")
        if (size is None) == (flow is None):
            raise ValueError("A TensorArray needs a `size`, or else the `flow` of another.")
        if flow is not None and getattr(flow, "dtype", None) is not dtypes.variant:
            raise TypeError(f"`flow` must be the flow of a TensorArray, not {flow!r}.")
        self._dtype = dtypes.as_dtype(dtype)
        self._dynamic_size = bool(dynamic_size)
        self._infer_shape = bool(infer_shape)
        self._element_shape = as_shape(element_shape)
        self._clears = clear_after_read is None or clear_after_read
        self._cleared: set[int] = set()
        known = known_value(size)
        if known is not None:
            known = _one_integer(known, "size")
            if known < 0:
                raise ValueError(f"A TensorArray cannot have size {known}.")
        self._fixed_size = None if dynamic_size else known
        self._flow: Tensor = flow
        if flow is None:
            self._flow = lists.TensorListReserve(
                self._shape_input, size, element_dtype=self._dtype, name=name or "TensorArrayV2"
            )

    dtype = property(lambda self: self._dtype)
    flow = property(lambda self: self._flow)
    dynamic_size = property(lambda self: self._dynamic_size)
    element_shape = property(lambda self: self._element_shape)

    @property
    def _type_spec(self) -> TensorArraySpec:
        fields = self._element_shape, self._dtype, self._dynamic_size, self._infer_shape
        return TensorArraySpec._deserialize([*fields, TensorShape([self._fixed_size])])

    def size(self, name: str | None = None) -> Tensor:
        """The number of items, written or not."""
        if self._fixed_size is not None:
            return convert_to_tensor(self._fixed_size, dtypes.int32, name=name)
        return lists.TensorListLength(self._flow, name=name)

    def read(self, index: Any, name: str | None = None) -> Tensor:
        """One item. One that was never written reads as zeros."""
        is_eager = executing_eagerly()
        if is_eager:
            index = self._checked_index(index, can_grow=False)
            if index in self._cleared:
                raise errors.invalid_argument(
                    f"Could not read index {index} twice: the first read cleared it. Make the "
                    "TensorArray with clear_after_read=False."
                )
            self._check_readable([index])
        item = lists.TensorListGetItem(
            self._flow,
            index,
            self._shape_input,
            element_dtype=self._dtype,
            name=name or "TensorArrayV2Read",
        )
        if is_eager and self._clears:
            self._flow = lists.TensorListSetItem(self._flow, index, ZerosLike(item))
            self._cleared.add(index)
        return item

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with one item replaced."""
        if executing_eagerly():
            index = self._checked_index(index, self._dynamic_size)
        value = self._own_dtype(value)
        self._meet(value.shape)
        flow = lists.TensorListSetItem(
            self._flow,
            index,
            value,
            resize_if_index_out_of_bounds=self._dynamic_size,
            name=name or "TensorArrayV2Write",
        )
        return self._updated(flow, [index])

    def stack(self, name: str | None = None) -> Tensor:
        """All the items, along a new first axis."""
        shape = self._shape_input
        if executing_eagerly():
            self._check_readable(range(self._length))
            if not self._length and not self._element_shape.is_fully_defined():
                shape = []
        return rows.TensorListStack(
            self._flow,
            shape,
            element_dtype=self._dtype,
            num_elements=-1 if self._fixed_size is None else self._fixed_size,
            name=name or "TensorArrayV2Stack",
        )

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """The array whose items are the rows of a tensor."""
        value = self._own_dtype(value)
        count = value.shape.with_rank_at_least(1)[0]
        if executing_eagerly() and not self._dynamic_size and count > self._length:
            raise ValueError(f"Cannot unstack {count} rows into an array of size {self._length}.")
        self._meet(value.shape[1:])
        name = name or "TensorArrayUnstack"
        return self._updated(rows.TensorListFromTensor(value, self._shape_input, name=name))

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """Some of the items, along a new first axis."""
        if executing_eagerly():
            indices = [range(self._length)[index] for index in to_indices(indices)]
            self._check_readable(indices)
        return lists.TensorListGather(
            self._flow, indices, self._shape_input, element_dtype=self._dtype, name=name
        )

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with the rows of a tensor written at some indices."""
        if executing_eagerly():
            indices = [self._checked_index(i, self._dynamic_size) for i in to_indices(indices)]
        value = self._own_dtype(value)
        self._meet(value.shape[1:])
        flow = lists.TensorListScatterIntoExistingList(self._flow, value, indices, name=name)
        return self._updated(flow, indices)

    def concat(self, name: str | None = None) -> Tensor:
        """All the items, joined along their first axis."""
        if executing_eagerly():
            self._check_readable(range(self._length))
        return rows.TensorListConcatV2(
            self._flow, self._shape_input, [], element_dtype=self._dtype, name=name
        )[0]

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """The array whose items are the pieces of a tensor, cut along its first axis."""
        value, lengths = self._own_dtype(value), convert_to_tensor(lengths, None, dtypes.int64)
        if executing_eagerly() and not self._dynamic_size and lengths.shape != [self._length]:
            raise errors.invalid_argument(
                f"An array of size {self._length} needs as many `lengths`, not {lengths.shape}."
            )
        sizes = known_value(lengths)
        if isinstance(sizes, list) and sizes and sizes[0] is not None and len(set(sizes)) == 1:
            self._meet(sizes[:1] + value.shape[1:])
        flow = rows.TensorListSplit(value, self._shape_input, rows.as_lengths(lengths), name=name)
        return self._updated(flow)

    def identity(self) -> TensorArray:
        """An array with the same items."""
        return self._updated(self._flow, [])

    def close(self, name: str | None = None) -> None:
        """Lets go of the items now. In a graph they go when nothing needs them."""
        if executing_eagerly():
            self._updated(lists.TensorListReserve(self._shape_input, 0, element_dtype=self._dtype))

    @property
    def _shape_input(self) -> Any:
        return lists.element_shape_input(self._element_shape)

    def _own_dtype(self, value: Any) -> Tensor:
        value = convert_to_tensor(value, dtype_hint=self._dtype)
        if value._dtype is not self._dtype:
            raise errors.invalid_argument(
                f"Cannot write {value.dtype.name} to a TensorArray of {self._dtype.name}."
            )
        return value

    def _meet(self, shape: TensorShape) -> None:
        """Checks the shape of a new item, and learns from it."""
        if not self._element_shape.is_compatible_with(shape):
            raise ValueError(
                f"Cannot write an item of shape {shape} to a TensorArray whose items have shape "
                f"{self._element_shape}. If they must differ, make it with infer_shape=False."
            )
        if self._infer_shape:
            self._element_shape = self._element_shape.merge_with(shape)

    def _updated(self, flow: Any, written: Any = None) -> TensorArray:
        """The array that holds `flow`. `written` lists the new items, unless all are new."""
        if not executing_eagerly():
            array = copy.copy(self)
            array._flow = flow
            return array
        self._flow = flow
        self._cleared.difference_update(tuple(self._cleared) if written is None else written)
        self._fixed_size = None if self._dynamic_size else self._length
        return self

    # Eager arrays look at their items, to refuse with the error classes that TensorFlow uses there.

    @property
    def _payload(self) -> lists.TensorList:
        if hasattr(self._flow, "out_of_scope"):
            raise TypeError(self._flow.out_of_scope())
        return self._flow._value  # type: ignore[attr-defined]

    @property
    def _length(self) -> int:
        return self._payload.length

    def _checked_index(self, index: Any, can_grow: bool) -> int:
        index = _one_integer(index, "index")
        if index < 0 or (index >= self._length and not can_grow):
            hint = " To let it grow, make it with dynamic_size=True." if index >= 0 else ""
            raise errors.OutOfRangeError(
                None, None, f"Index {index} is outside a TensorArray of size {self._length}.{hint}"
            )
        return index

    def _check_readable(self, indices: Sequence[int]) -> None:
        if not self._element_shape.is_fully_defined():
            for index in indices:
                if self._payload.items.get(index) is None:
                    raise ValueError(
                        f"Item {index} was never written. It would read as zeros, but its shape "
                        f"is only {self._element_shape}: give the TensorArray an `element_shape`."
                    )


def _one_integer(value: Any, name: str) -> int:
    number = to_indices(value)
    if not isinstance(number, int):
        raise TypeError(f"The {name} of a TensorArray must be one integer, not {value!r}.")
    return number


class TensorArraySpec(TypeSpec):
    """The type of a TensorArray.

    >>> tf.TensorArraySpec([None]).is_compatible_with(tf.TensorArray(tf.float32, 2))
    True
    """

    value_type = TensorArray
    _component_specs = (TensorSpec([], dtypes.variant),)

    def __init__(
        self,
        element_shape: Any = None,
        dtype: Any = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self._element_shape = as_shape(element_shape)
        self._dtype: DType = dtypes.as_dtype(dtype)
        self._dynamic_size = bool(dynamic_size)
        self._infer_shape = bool(infer_shape)
        # The size is part of the type so that it outlives a loop, and a shape so that it relaxes.
        self._size = shapes.unknown_shape(1)

    def _serialize(self) -> tuple[Any, ...]:
        return self._element_shape, self._dtype, self._dynamic_size, self._infer_shape, self._size

    @classmethod
    def _deserialize(cls, fields: Sequence[Any]) -> TensorArraySpec:
        spec = cls(*fields[:4])
        spec._size = fields[4]
        return spec

    def _to_components(self, value: TensorArray) -> tuple[Tensor]:
        return (value.flow,)

    def _from_components(self, components: Any) -> TensorArray:
        # Built by hand, because nest may put anything in the place of the flow.
        array = object.__new__(TensorArray)
        (array._flow,) = components
        array._element_shape, array._dtype = self._element_shape, self._dtype
        array._dynamic_size, array._infer_shape = self._dynamic_size, self._infer_shape
        array._fixed_size, array._clears, array._cleared = self._size[0], False, set()
        return array

    def __repr__(self) -> str:
        return f"TensorArraySpec{self._serialize()[:4]!r}"
