"""Devices written in Python. One gets each op whole, and keeps its values in any form it likes."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from tfnb._src.base import dtypes, errors, nest
from tfnb._src.base.shapes import as_shape
from tfnb._src.core import context, devices, scopes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.indirect import CustomTensor
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.tensor import EagerTensor, Tensor, next_serial
from tfnb._src.devices.op_objects import Op

_next_index = itertools.count().__next__


class CustomDevice:
    """Subclass this, and define `execute`, `copy_in` and `copy_out`.

    An op comes here if it is in `with device:` or `with tf.device(device.name):`, or if one of its
    inputs lives here and no scope names another device. The methods run eagerly, in no device
    scope and unseen by tapes: those record the op as a whole. The device lasts for as long as this
    object or one of its tensors does.
    """

    def __init__(self) -> None:
        self._device = Device(devices.CUSTOM, _next_index(), HOST.torch_device, _Handler(self))
        with context.changing_devices() as registry:
            registry.custom[self._device.index] = self._device
        self._per_thread = threading.local()

    @property
    def name(self) -> str:
        return self._device.name

    def __enter__(self) -> Any:
        vars(self._per_thread).setdefault("scope", scopes.device(self.name)).__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._per_thread.scope.__exit__(*error)

    def wrap(self, content: Any, dtype: Any, shape: Any) -> Tensor:
        """A tensor on this device that stands for `content`."""
        return CustomTensor(content, dtypes.as_dtype(dtype), as_shape(shape), self._device)

    def unwrap(self, tensor: Tensor) -> Any:
        """The content of a tensor on this device."""
        if not self.holds(tensor):
            raise errors.invalid_argument(f"{tensor!r:.200} is not on {self.name}.")
        return tensor._content  # type: ignore[attr-defined]

    def holds(self, tensor: Any) -> bool:
        return type(tensor) is CustomTensor and tensor._device is self._device

    def execute(self, op: Op) -> Sequence[Tensor]:
        """Runs an op, whose inputs are all on this device by now, and returns its outputs."""
        raise self._lacks("execute")

    def copy_in(self, tensor: Tensor) -> Tensor:
        """The same value on this device."""
        raise self._lacks("copy_in")

    def copy_out(self, tensor: Tensor, device: str) -> Tensor:
        """The same value off this device, for the device of that name. A read is for the host."""
        raise self._lacks("copy_out")

    def pack(self, tensors: Sequence[Tensor]) -> Tensor:
        """One tensor on this device that is made of several others."""
        raise self._lacks("pack")

    def summarize(self, tensor: Tensor) -> str:
        """The value as `print` and `repr` show it."""
        return self.copy_out(tensor, HOST.name)._text(str)  # type: ignore[attr-defined]

    def _lacks(self, method: str) -> errors.OpError:
        return errors.UnimplementedError(None, None, f"{type(self).__name__} has no `{method}`.")


@contextlib.contextmanager
def _unseen() -> Iterator[None]:
    with context.building(None), context.requesting(devices.ANYWHERE):
        yield


class _Handler:
    """Stands between dispatch and a user's device, and checks what that returns."""

    def __init__(self, owner: CustomDevice) -> None:
        self.owner = owner

    def run(self, op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any]) -> Sequence[Any]:
        with _unseen():
            tensors = [self._own(x) for x in inputs]
            outputs = self.owner.execute(Op._bound(op, tensors, attrs))
        is_sequence = isinstance(outputs, (list, tuple))
        if not is_sequence or not all(isinstance(y, EagerTensor) for y in outputs):
            raise self._fault("execute", f"a list of tensors, not {outputs!r:.200}")
        types = list(op.signature.output_dtypes(attrs, len(outputs)))
        if [y._dtype for y in outputs] != types:
            raise self._fault("execute", f"tensors of dtypes {types} for {op.name}")
        return [_distinct(y) for y in outputs]

    def _own(self, value: Any) -> Any:
        if type(value) is SymbolicTensor:
            raise TypeError(value.out_of_scope())
        if not isinstance(value, Tensor):  # an axis or a shape
            is_small = all(abs(number) < 2**31 for number in nest.flatten(value))
            value = convert_to_tensor(value, dtypes.int32 if is_small else dtypes.int64)
        return value if self.owner.holds(value) else self.adopt(value)

    def adopt(self, tensor: Any) -> Any:
        with _unseen():
            result = self.owner.copy_in(tensor)
        if not self.owner.holds(result) or result._dtype is not tensor._dtype:
            raise self._fault("copy_in", f"a {tensor._dtype.name} tensor that `wrap` made")
        return result

    def export(self, tensor: Any, destination: Device) -> Any:
        with _unseen():
            result = self.owner.copy_out(tensor, destination.name)
        if not isinstance(result, EagerTensor) or self.owner.holds(result):
            raise self._fault("copy_out", "a tensor on another device")
        return result

    def describe(self, tensor: Any) -> str:
        with _unseen():
            return str(self.owner.summarize(tensor))

    def _fault(self, method: str, wanted: str) -> errors.OpError:
        message = f"{type(self.owner).__name__}.{method} must return {wanted}."
        return errors.InternalError(None, None, message)


def _distinct(output: Any) -> Any:
    """A device may hand back a tensor that exists already, but tapes need each output to be new."""
    twin = output._twin(None)
    twin._serial = next_serial()
    return twin


class LoggingDevice(CustomDevice):
    """The smallest useful custom device: it notes each op, and runs it on another device.

    >>> with tf.runtime.LoggingDevice() as device:
    ...     y = tf.sin(tf.constant(0.0)) + 1
    >>> device.log, float(y)
    (['Sin', 'AddV2'], 1.0)
    """

    def __init__(self, underlying: str = "/CPU:0") -> None:
        super().__init__()
        self.underlying = underlying
        self.log: list[str] = []

    def execute(self, op: Op) -> list[Tensor]:
        self.log.append(op.type)
        outputs = op.execute_on(self.underlying, [self.unwrap(x) for x in op.inputs])
        return [self.copy_in(y) for y in outputs]

    def copy_in(self, tensor: Tensor) -> Tensor:
        return self.wrap(tensor, tensor.dtype, tensor.shape)

    def copy_out(self, tensor: Tensor, device: str) -> Tensor:
        return self.unwrap(tensor)
