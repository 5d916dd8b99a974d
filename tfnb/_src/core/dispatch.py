"""The one dispatch. Every op goes to a handler, then to the recorders, then to the observers.

The handler runs the kernel, queues it, hands the op to a custom device, or adds a node to the graph
that is being built. Nothing else in the runtime asks which of these is happening.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tfnb._src.base import provenance
from tfnb._src.base.dtypes import DType
from tfnb._src.core import placer, timing
from tfnb._src.core.binding import bind
from tfnb._src.core.context import ThreadState, local, observers
from tfnb._src.core.conversion import PYTHON_SCALARS, convert_to_tensor, scalar, to_indices
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.failures import explain_failure
from tfnb._src.core.inference import add_node
from tfnb._src.core.kernel_adapters import Kernel
from tfnb._src.core.kernel_calls import host_call, run_kernel
from tfnb._src.core.observer import Execution
from tfnb._src.core.signature import Argument
from tfnb._src.core.tensor import EagerTensor, Operand

if TYPE_CHECKING:
    from tfnb._src.core.op_def import OpDef

Binary = Callable[[Any, Any], Any]


class DirectPlan(dict[DType, Kernel | None]):
    """The kernels, by dtype, of an op that is simple enough for the fast path.

    Such an op takes one or two tensors of one dtype, and after one tensor, any axes or shapes.
    """

    __slots__ = ("arity", "is_binary", "op", "output_dtype")

    def __init__(self, op: OpDef, is_binary: bool) -> None:
        self.op = op
        self.is_binary = is_binary
        self.arity = len(op.signature.inputs)
        self.output_dtype = op.signature.outputs[0].dtype

    @staticmethod
    def of(op: OpDef) -> DirectPlan | None:
        signature = op.signature
        if op.host_only or signature.takes_device or signature.has_lists:
            return None
        if not signature.inputs or not signature.returns_one or signature.main_type is None:
            return None
        if signature.outputs[0].type_attr not in (None, signature.main_type):
            return None
        if signature.main_type in signature.attribute_readers:
            return None
        first, *others = signature.inputs

        def is_operand(argument: Argument) -> bool:
            return argument.type_attr == signature.main_type and not argument.on_host

        is_binary = len(others) == 1 and is_operand(others[0])
        fits = is_operand(first) and (is_binary or all(argument.is_index for argument in others))
        return DirectPlan(op, is_binary) if fits else None

    def __missing__(self, dtype: DType) -> Kernel | None:
        signature = self.op.signature
        fits = dtype._torch and dtype in signature.inputs[0].accepted
        fits = fits and not placer.is_special_on_gpu(self.op, dtype)
        kernel = self[dtype] = self.op.kernel_of(dtype) if fits else None
        return kernel


def dispatch(op: OpDef, *args: Any, name: str | None = None, **attrs: Any) -> Any:
    """Calls an op.

    Most calls are eager, on tensors that already have the right dtype and device. For those,
    `dispatch_fully` would do no more than the lines here, at several times the cost.
    """
    state = local.state
    plan, device = op.direct, state.direct_device
    if plan is None or device is None or len(args) != plan.arity:
        return dispatch_fully(op, args, attrs, name, state)
    x = args[0]
    if type(x) is not EagerTensor or (plan.is_binary and type(args[1]) is not EagerTensor):
        args = _with_operands_converted(args, plan.is_binary, device)
        x = args[0]
    if type(x) is not EagerTensor or x._device is not device:
        return dispatch_fully(op, args, attrs, name, state)
    dtype = x._dtype
    kernel = plan[dtype]
    if kernel is None:
        return dispatch_fully(op, args, attrs, name, state)

    if plan.is_binary:
        y = args[1]
        if type(y) is not EagerTensor or y._dtype is not dtype or y._device is not device:
            return dispatch_fully(op, args, attrs, name, state)
        values: Sequence[Any] = (x._value, y._value)
    elif plan.arity == 1:
        values = (x._value,)
    else:
        indices = [*map(to_indices, args[1:])]
        args, values = (x, *indices), (x._value, *indices)

    try:
        result = kernel(*values, **attrs) if attrs else kernel(*values)
    except Exception as error:
        raise explain_failure(op, *bind(op, args, attrs, None), error) from None
    output = EagerTensor(result, plan.output_dtype or dtype, device)
    for recorder in state.recorders:
        recorder.record(op, args, attrs, (output,))
    return output


def with_shortcut(op: OpDef, operator: Binary, is_reflected: bool = False) -> Binary:
    """A binary operator that runs `op` itself on a plain tensor and its like, or a number.

    On small tensors each Python call costs a tenth of the whole, and this saves three. Anything
    unusual, a failure too, is left to `operator`.
    """
    plan: Any = op.direct

    def shortcut(x: Any, y: Any) -> Any:
        state = local.state
        if type(x) is not EagerTensor or (device := x._device) is not state.direct_device:
            return operator(x, y)
        dtype = x._dtype
        try:
            if type(y) is EagerTensor:
                z = y if y._dtype is dtype and y._device is device else None
            else:
                z = _number(y, dtype, device) if type(y) in PYTHON_SCALARS and y else None
            if z is not None:
                inputs = left, right = (z, x) if is_reflected else (x, z)
                output = EagerTensor(plan[dtype](left._value, right._value), dtype, device)
        except Exception:
            z = None
        if z is None:
            return operator(x, y)
        for recorder in state.recorders:
            recorder.record(op, inputs, {}, (output,))
        return output

    return shortcut


# No user gets hold of these tensors, so they can be shared. Zero is not among them: it has a sign.
_number = functools.lru_cache(maxsize=1024, typed=True)(scalar)


def _with_operands_converted(args: Sequence[Any], is_binary: bool, device: Device) -> Any:
    """The arguments with variables read, and a Python number in the dtype of its partner."""
    x = args[0]
    if type(x) is not EagerTensor and isinstance(x, Operand):
        x = convert_to_tensor(x)
    if not is_binary:
        return x, *args[1:]
    y = args[1]
    if type(y) in PYTHON_SCALARS:
        return x, scalar(y, x._dtype, device) if type(x) is EagerTensor else y
    if type(y) is not EagerTensor and isinstance(y, Operand):
        y = convert_to_tensor(y)
    if type(x) in PYTHON_SCALARS and type(y) is EagerTensor:
        x = scalar(x, y._dtype, device)
    return x, y


def dispatch_fully(
    op: OpDef, args: Sequence[Any], given: dict[str, Any], name: str | None, state: ThreadState
) -> Any:
    """Calls an op, whatever its arguments are and whoever is watching."""
    graph = state.graph
    if graph is not None:
        op = graph.overridden_ops.get(op.name, op)
        name = graph.unique_name(name or op.name)
        inputs, attrs = bind(op, args, given, name)
        node = add_node(graph, name, op, inputs, attrs)
        _record(state, op, inputs, attrs, node.outputs)
        return op.signature.as_result(node.outputs) if op.signature.outputs else node

    if observers:
        return op.signature.as_result(_run_observed(op, args, given, state))
    if state.sole_device is HOST:
        inputs, call = host_call(op, args, given)
        attrs, outputs = call.attrs, call.run(inputs)
    else:
        inputs, attrs = bind(op, args, given, None)
        device = placer.place(op, inputs, attrs, state.placement()).device
        outputs = _run_on(device, op, inputs, attrs, state)
    _record(state, op, inputs, attrs, outputs)
    return op.signature.as_result(outputs)


def _run_on(
    device: Device, op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any], state: ThreadState
) -> Sequence[Any]:
    if device.handler is not None:
        return device.handler.run(op, inputs, attrs)
    if state.executor is not None:
        return state.executor.submit(op, inputs, attrs, device)
    return run_kernel(op, inputs, attrs, device)


def _run_observed(
    op: OpDef, args: Sequence[Any], given: dict[str, Any], state: ThreadState
) -> Sequence[Any]:
    run = Execution(op, args, {}, state.placement(), provenance.user_site(4))
    try:
        if state.is_on_lone_host:
            run.inputs, call = host_call(op, args, given)
            run.attrs, run.start = call.attrs, time.perf_counter_ns()
            run.outputs = call.run(run.inputs)
            run.end = time.perf_counter_ns()
        else:
            run.inputs, run.attrs = bind(op, args, given, None)
            run.placement = placer.place(op, run.inputs, run.attrs, run.placement)
            run.start = timing.now(run.placement.device.torch_device)
            run.outputs = _run_on(run.placement.device, op, run.inputs, run.attrs, state)
            run.end = timing.end_of(run.start)
        if state.recorders:
            _record(state, op, run.inputs, run.attrs, run.outputs)
    except Exception as error:
        run.end, run.error = time.perf_counter_ns(), error
        run.start = run.start or run.end
        raise
    finally:
        for observer in observers:
            observer.op_ran(run)
    return run.outputs


def _record(
    state: ThreadState, op: OpDef, inputs: Any, attrs: dict[str, Any], outputs: Sequence[Any]
) -> None:
    for recorder in state.recorders:
        recorder.record(op, inputs, attrs, outputs)
