"""The one dispatch. Every op goes to a handler, then to the recorders, then to the observers.

The handler runs the kernel, or adds a node to the graph that is being built. Nothing else in the
runtime asks which of the two is happening.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.core import placer
from tfnb._src.core.binding import bind
from tfnb._src.core.context import ThreadState, local, observers
from tfnb._src.core.conversion import PYTHON_SCALARS, scalar, to_indices
from tfnb._src.core.devices import HOST, Device
from tfnb._src.core.failures import explain_failure
from tfnb._src.core.graph import SymbolicTensor
from tfnb._src.core.inference import add_node
from tfnb._src.core.kernel_adapters import Kernel
from tfnb._src.core.observer import Execution
from tfnb._src.core.payloads import moved
from tfnb._src.core.tensor import EagerTensor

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
        if not signature.returns_one or signature.has_lists or signature.takes_device:
            return None
        output = signature.outputs[0]
        kinds = "".join(
            "i"
            if a.is_index
            else "t"
            if a.type_attr == signature.main_type and not a.on_host
            else "?"
            for a in signature.inputs
        )
        fits = signature.main_type and (output.dtype or output.type_attr == signature.main_type)
        if op.host_only or not fits or kinds.rstrip("i") != "t" and kinds != "tt":
            return None
        return DirectPlan(op, kinds == "tt")

    def __missing__(self, dtype: DType) -> Kernel | None:
        signature = self.op.signature
        fits = dtype._torch and dtype in signature.accepted(signature.inputs[0])
        kernel = self[dtype] = self.op.kernel_of(dtype) if fits else None
        return kernel


def dispatch(op: OpDef, *args: Any, name: str | None = None, **attrs: Any) -> Any:
    """Calls an op.

    Most calls are eager, on tensors that already have the right dtype and device. For those,
    `dispatch_fully` would do no more than the lines here, at several times the cost.
    """
    state = local.state
    plan = op.direct
    if plan is None or len(args) != plan.arity:
        return dispatch_fully(op, args, attrs, name, state)
    x = args[0]
    device = state.direct_device
    if type(x) is not EagerTensor or x._device is not device:
        return dispatch_fully(op, args, attrs, name, state)
    dtype = x._dtype
    kernel = plan[dtype]
    if kernel is None:
        return dispatch_fully(op, args, attrs, name, state)

    if plan.is_binary:
        y = args[1]
        if type(y) in PYTHON_SCALARS:
            y = scalar(y, dtype, device)
            args = (x, y)
        elif type(y) is not EagerTensor or y._dtype is not dtype or y._device is not device:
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


def dispatch_fully(
    op: OpDef, args: Sequence[Any], given: dict[str, Any], name: str | None, state: ThreadState
) -> Any:
    """Calls an op, whatever its arguments are and whoever is watching."""
    graph = state.graph
    outputs: Sequence[Any]
    if graph is not None:
        name = graph.unique_name(name or op.name)
        inputs, attrs = bind(op, args, given, name)
        node = add_node(graph, name, op, inputs, attrs)
        _record(state, op, inputs, attrs, node.outputs)
        return op.signature.as_result(node.outputs) if op.signature.outputs else node

    inputs, attrs = bind(op, args, given, None)
    placement = placer.place(op, inputs, attrs, state.placement())
    if not observers:
        outputs = run_kernel(op, inputs, attrs, placement.device)
        _record(state, op, inputs, attrs, outputs)
        return op.signature.as_result(outputs)

    execution = Execution(op, inputs, attrs, placement, time.perf_counter_ns())
    try:
        execution.outputs = outputs = run_kernel(op, inputs, attrs, placement.device)
        execution.end = time.perf_counter_ns()
        _record(state, op, inputs, attrs, outputs)
    except Exception as error:
        execution.end, execution.error = time.perf_counter_ns(), error
        raise
    finally:
        for observer in observers:
            observer.op_ran(execution)
    return op.signature.as_result(outputs)


def _record(
    state: ThreadState, op: OpDef, inputs: list[Any], attrs: dict[str, Any], outputs: Sequence[Any]
) -> None:
    for recorder in state.recorders:
        recorder.record(op, inputs, attrs, outputs)


def run_kernel(
    op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any], device: Device
) -> list[EagerTensor]:
    """The eager handler: unwraps the inputs, runs the kernel and wraps what it returns."""
    signature = op.signature
    values = []
    for argument, x in zip(signature.flat_inputs(attrs, len(inputs)), inputs, strict=True):
        if type(x) is SymbolicTensor:
            raise TypeError(x.out_of_scope())
        if type(x) is not EagerTensor:
            values.append(x)
        elif argument.on_host:
            values.append(x._value.tolist())
        else:
            values.append(x._value if x._device is device else moved(x._value, device.torch_device))

    kernel = op.kernel_of(attrs.get(signature.main_type or ""))
    keywords = {name: attrs[name] for name in signature.attribute_readers}
    if signature.takes_device:
        keywords["device"] = device.torch_device
    try:
        results = signature.as_outputs(kernel(*signature.group(values, attrs), **keywords))
    except Exception as error:
        raise explain_failure(op, inputs, attrs, error) from None

    types = signature.output_dtypes(attrs, len(results))
    if device is HOST and placer.is_only_device(HOST):
        return [EagerTensor(value, t, HOST) for value, t in zip(results, types, strict=True)]
    return [
        EagerTensor(moved(value, device.torch_device), t, HOST if t is dtypes.string else device)
        for value, t in zip(results, types, strict=True)
    ]
