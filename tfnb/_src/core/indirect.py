"""Eager tensors whose payload is not at hand: it is still to come, or a custom device has it.

Asking one for `_value` waits, or copies it out. The fast paths test for `EagerTensor` itself, so
these never take them.
"""

from __future__ import annotations

import contextlib
import copy
import functools
from concurrent.futures import Future
from typing import Any

from tfnb._src.base import errors, shapes
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.deadlines import finished
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.tensor import EagerTensor, next_serial


class IndirectTensor(EagerTensor):
    def __init__(self, dtype: DType, shape: TensorShape, device: Device) -> None:
        self._dtype = dtype
        self._shape = shapes.SCALAR if dtype._is_handle else shape
        self._device = device
        self._serial = next_serial()

    def _twin(self, lease: Any) -> EagerTensor:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _lease=lease)
        return twin


class PendingTensor(IndirectTensor):
    """An output of an op that has been queued. If the op fails, reading it raises the error."""

    def __init__(
        self, outputs: Future[Any], index: int, dtype: DType, shape: TensorShape, device: Device
    ) -> None:
        super().__init__(dtype, shape, device)
        self._outputs = outputs
        self._index = index

    @property
    def _value(self) -> Any:
        if error := finished(self._outputs).exception():
            raise copy.copy(error)  # or its traceback would grow with each read
        return self._outputs.result()[self._index]._value

    @property
    def shape(self) -> TensorShape:
        return self._shape if self._shape.is_fully_defined() else super().shape


class CustomTensor(IndirectTensor):
    """A tensor on a custom device. Only that device knows what `_content` is."""

    def __init__(self, content: Any, dtype: DType, shape: TensorShape, device: Device) -> None:
        super().__init__(dtype, shape, device)
        self._content = content
        self._handler: Any = device.handler

    @property
    def _value(self) -> Any:
        return self._handler.export(self, HOST)._value

    @functools.cached_property
    def _known(self) -> Any:
        """The value of what may be a shape or an axis, if the device can give it up."""
        if self._dtype.is_integer:
            with contextlib.suppress(errors.UnimplementedError):
                return self._value.tolist()
        return None

    @property
    def shape(self) -> TensorShape:
        return self._shape

    def __str__(self) -> str:
        return f'tf.Tensor({self._handler.describe(self)}, {self._facts()}, device="{self.device}")'

    def __repr__(self) -> str:
        value = self._handler.describe(self)
        return f'<tf.Tensor: {self._facts()}, value={value}, device="{self.device}">'

    def _facts(self) -> str:
        return f"shape={self.shape}, dtype={self._dtype.name}"
