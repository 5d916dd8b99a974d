"""The one dispatch. Every op goes to a handler, then to the recorders, then to the observers.

The handler runs the kernel, queues it, hands the op to a custom device, or adds a node to the graph
that is being built. Nothing else in the runtime asks which of these is happening.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tfnb._src.base import dtypes, provenance
from tfnb._src.base.dtypes import DType
from tfnb._src.core import placer, timing
from tfnb._src.core.binding import bind
from tfnb._src.core.context import ThreadState, local, observers
from tfnb._src.core.conversion import PYTHON_SCALARS, convert_to_tensor, scalar, to_indices
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.failures import explain_failure
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.inference import add_node
from tfnb._src.core.kernel_adapters import Kernel
from tfnb._src.core.observer import Execution
from tfnb._src.core.payloads import moved
from tfnb._src.core.signature import Argument
from tfnb._src.core.tensor import EagerTensor, Operand

if TYPE_CHECKING:
    from tfnb._src.core.op_def import OpDef


class DirectPlan(dict[DType, Kernel | None]):
    """The kernels, by dtype, of an op that is simple enough for the fast path.

    Such an op takes one or two tensors of one dtype, and after one tensor, any axes or shapes.
    """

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
        args = (x, *map(to_indices, args[1:]))
        values = (x._value, *args[1:])

    try:
        result = kernel(*values, **attrs) if attrs else kernel(*values)
    except Exception as error:
        raise explain_failure(op, *bind(op, args, attrs, None), error) from None
    output = EagerTensor(result, plan.output_dtype or dtype, device)
    for recorder in state.recorders:
        recorder.record(op, args, attrs, (output,))
    return output


def with_shortcut(op: OpDef, operator: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A binary operator that runs `op` itself on a plain tensor and its like, or a number.

    On small tensors each Python call costs a tenth of the whole, and this saves three. Anything
    unusual, a failure too, is left to `operator`.
    """
    plan: Any = op.direct

    def shortcut(x: Any, y: Any) -> Any:
        state = local.state
        device = state.direct_device
        dtype, output = x._dtype, None
        if type(x) is EagerTensor and x._device is device and (kernel := plan[dtype]):
            try:
                z = scalar(y, dtype, device) if type(y) is float or type(y) is int else y
                if type(z) is EagerTensor and z._dtype is dtype and z._device is device:
                    output = EagerTensor(kernel(x._value, z._value), dtype, device)
            except Exception:
                pass
        if output is None:
            return operator(x, y)
        for recorder in state.recorders:
            recorder.record(op, (x, z), {}, (output,))
        return output

    return shortcut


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
    inputs, attrs = bind(op, args, given, None)
    if state.sole_device is not None:
        outputs: Sequence[Any] = run_kernel(op, inputs, attrs, state.sole_device, may_copy=False)
    else:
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
    run = Execution(op, args, {}, state.placement(), time.perf_counter_ns())
    run.site = provenance.user_site(3)
    try:
        run.inputs, run.attrs = bind(op, args, given, None)
        if state.is_on_lone_host:
            run.start = time.perf_counter_ns()
            run.outputs = run_kernel(op, run.inputs, run.attrs, HOST, may_copy=False)
            run.end = time.perf_counter_ns()
        else:
            run.placement = placer.place(op, run.inputs, run.attrs, run.placement)
            run.start = timing.now(run.placement.device.torch_device)
            run.outputs = _run_on(run.placement.device, op, run.inputs, run.attrs, state)
            run.end = timing.end_of(run.start)
        _record(state, op, run.inputs, run.attrs, run.outputs)
    except Exception as error:
        run.end, run.error = time.perf_counter_ns(), error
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


def run_kernel(
    op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any], device: Device, may_copy: bool = True
) -> list[EagerTensor]:
    """The eager handler: unwraps the inputs, runs the kernel and wraps what it returns."""
    signature = op.signature
    arguments = signature.flat_inputs(attrs, len(inputs)) if signature.reads_tensors else None
    values = []
    for index, x in enumerate(inputs):
        if not isinstance(x, EagerTensor):
            if type(x) is SymbolicTensor:
                raise TypeError(x.out_of_scope())
            values.append(x)
        elif arguments and arguments[index].on_host:
            values.append(x._value.tolist())
        else:
            values.append(x._value if x._device is device else placer.brought_to(device, x, op))

    kernel = device.kernel_of(op, attrs.get(signature.main_type or ""))
    keywords = {}
    for name in signature.attribute_readers:
        keywords[name] = attrs[name]
    if signature.takes_device:
        keywords["device"] = device.torch_device
    try:
        results = signature.as_outputs(kernel(*signature.group(values, attrs), **keywords))
    except Exception as error:
        raise explain_failure(op, inputs, attrs, error) from error.__cause__

    outputs = []
    for index, dtype in enumerate(signature.output_dtypes(attrs, len(results))):
        value = moved(results[index], device.torch_device) if may_copy else results[index]
        outputs.append(EagerTensor(value, dtype, device_for_result(dtype, device)))
    return outputs


def device_for_result(dtype: DType, device: Device) -> Device:
    return HOST if dtype is dtypes.string and device.type != "CPU" else device
