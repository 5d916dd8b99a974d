"""Ops that call a Python function each time their graph runs.

Where TensorFlow's `token` is the key of a function in a table, ours is the function itself.
"""

import contextlib
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from tfnb._src.autodiff import vector_space
from tfnb._src.autodiff.backprop import backpropagate
from tfnb._src.autodiff.recording import Recording
from tfnb._src.base import dtypes, errors
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import SCALAR, UNKNOWN
from tfnb._src.control.calls import tracked_inputs
from tfnb._src.core import context, devices, payloads
from tfnb._src.core.conversion import eager_constant
from tfnb._src.core.gradient_rule import Needs
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Effect, Tin, Tout
from tfnb._src.core.tensor import EagerTensor, Tensor
from tfnb._src.ops.indexed_slices import densified

_ERROR_CLASSES = {
    (ValueError, TypeError): errors.InvalidArgumentError,
    StopIteration: errors.OutOfRangeError,
    MemoryError: errors.ResourceExhaustedError,
    NotImplementedError: errors.UnimplementedError,
}


@contextlib.contextmanager
def running_python(op_name: str) -> Iterator[None]:
    """Runs a block eagerly and off every tape. What it raises becomes the failure of an op."""
    try:
        with context.building(None):
            yield
    except Exception as error:
        kinds = (kind for causes, kind in _ERROR_CLASSES.items() if isinstance(error, causes))  # type: ignore[arg-type]
        summary = "".join(traceback.format_exception_only(error)).strip()
        raise next(kinds, errors.UnknownError)(None, None, f"{summary} [Op:{op_name}]") from error


def check_count(results: Sequence[Any], types: Sequence[Any]) -> None:
    if len(results) != len(types):
        raise ValueError(
            f"The function returned {len(results)} values, but `Tout` asks for {len(types)}."
        )


class Memo:
    """What one run of a Python function leaves for its backward pass: the recording of it.

    It travels through the graph as a tensor, so it lives as long as any other residual would.
    """

    shape = ()

    def __init__(self, inputs: Sequence[Tensor], earlier: "Memo | None") -> None:
        self.earlier = earlier
        self.recording: Recording = earlier.recording if earlier else Recording()
        self.inputs = inputs
        self.outputs: Sequence[Tensor] = ()
        for x in inputs:
            self.recording.watch(x)

    def __del__(self) -> None:
        if self.earlier is None:
            self.recording.clear()

    def __repr__(self) -> str:
        return "<the recording of a Python function>"


class Callback(NamedTuple):
    """A function from eager tensors to a list of them."""

    function: Callable[..., Sequence[Any]]
    is_backward: bool = False  # it takes a memo, the inputs of that, and their outputs' gradients
    leaves_memo: bool = False  # as a last output

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", "function")


@op(effect=Effect.WRITES_STATE)
def EagerPyFunc(
    input: Tin, *, token: Any, Tin: tuple[DType, ...], Tout: tuple[DType, ...], device: torch.device
) -> Tout:
    """Calls a Python function on eager tensors."""
    with running_python("EagerPyFunc"):
        home = context.local.state.placement().device
        tensors: list[Tensor] = [
            EagerTensor(payloads.moved(x, home.torch_device), t, home if t._torch else devices.HOST)
            for x, t in zip(input, Tin, strict=True)
        ]
        earlier = input[0] if token.is_backward else None
        if earlier is not None:  # a recording knows its own inputs, and not copies of them
            tensors[1 : 1 + len(earlier.inputs)] = earlier.inputs
        memo = Memo(tensors, earlier) if token.leaves_memo else None
        with context.recording_on((memo.recording,) if memo else ()):
            outputs = token.function(*tensors)
        results = [payloads.moved(y._value, device) for y in outputs]
    if memo is None:
        return results
    memo.outputs = outputs
    return [*results, memo]


@EagerPyFunc.shape
def _(input: Any, *, Tout: tuple[DType, ...], **_: Any) -> list[Any]:
    return [SCALAR if dtype._is_handle else UNKNOWN for dtype in Tout]


def call_python(
    token: Callback, inputs: Sequence[Tensor], types: Sequence[DType], name: str | None = None
) -> Sequence[Any]:
    """The outputs of a callback. If anyone may differentiate them, it runs under a recording."""
    wanted = len(types)
    if not token.leaves_memo and any(tracked_inputs(inputs)):
        token, types = token._replace(leaves_memo=True), [*types, dtypes.variant]
    outputs = EagerPyFunc(list(inputs), token=token, Tout=types, name=name)
    return outputs[:wanted] if types else outputs


@EagerPyFunc.replay
def _(node: Any, inputs: Sequence[Tensor], _: Any) -> Sequence[Any]:
    return call_python(node.attrs["token"], inputs, node.attrs["Tout"], node.name)


def _keep(inputs: Any, attrs: Any, outputs: Any, tracked: Any) -> dict[str, Any]:
    return {"inputs": list(inputs), "memo": outputs[-1]}


@EagerPyFunc.gradient_keeping(_keep)
def _(raw_upstream: Any, needs: Needs, inputs: list[Tensor], memo: Tensor) -> list[Any]:
    """A backward pass over the memo's recording. That is a callback too, so it has a gradient."""
    reached = [i for i, g in enumerate(raw_upstream[:-1]) if g is not None]
    wanted = [i for i, x in enumerate(inputs) if needs[i] and not x._dtype._is_handle]
    if not reached or not wanted:
        return []
    first_seed = len(inputs)

    def backward(holder: EagerTensor, *tensors: Tensor) -> list[Tensor]:
        run = holder._value
        targets, sources = [run.outputs[i] for i in reached], [run.inputs[i] for i in wanted]
        found = backpropagate(run.recording, targets, tensors[first_seed:], sources)
        pairs = zip(found, sources, strict=True)
        return [vector_space.zeros_like(x) if g is None else densified(g) for g, x in pairs]

    seeds = [densified(raw_upstream[i]) for i in reached]
    types = [inputs[i]._dtype for i in wanted]
    found = call_python(Callback(backward, is_backward=True), [memo, *inputs, *seeds], types)
    gradients: list[Any] = [None] * len(inputs)
    for index, gradient in zip(wanted, found, strict=True):
        gradient.set_shape(inputs[index].shape)
        gradients[index] = gradient
    return gradients


def _call_numpy(input: Tin, *, token: Any, Tout: tuple[DType, ...], device: torch.device) -> Tout:
    """Calls a Python function on NumPy arrays."""
    with running_python("PyFunc"):
        arrays = [payloads.as_numpy(x) for x in input]
        returned = token(*[x.copy() if x.ndim else x[()] for x in arrays])
        results = returned if isinstance(returned, (list, tuple)) else [returned]
        check_count([] if returned is None else results, Tout)
        return [_from_numpy(y, dtype, device) for y, dtype in zip(results, Tout, strict=False)]


def _from_numpy(result: Any, dtype: DType, device: torch.device) -> Any:
    # Python's numbers count as NumPy's here, which are 64 bits wide.
    array = np.asarray(result, object if isinstance(result, bytes) else None)
    tensor = eager_constant(array, None, devices.HOST)
    if tensor._dtype is not dtype:
        raise TypeError(f"The function returned {tensor._dtype.name}, but `Tout` is {dtype.name}.")
    return payloads.moved(tensor._value, device)


PyFunc = op(name="PyFunc", effect=Effect.WRITES_STATE)(_call_numpy)
PyFuncStateless = op(name="PyFuncStateless")(_call_numpy)

for _op in (PyFunc, PyFuncStateless):
    _op.no_gradient().shape(lambda input, token, Tout: [UNKNOWN] * len(Tout))
