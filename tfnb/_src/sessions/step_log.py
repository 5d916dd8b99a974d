"""Notes of what ran, for run metadata and the profiler. With no log open, nothing is observed."""

from __future__ import annotations

import collections
import contextlib
import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch

from tfnb._src.base.dtypes import DType
from tfnb._src.base.log import get_logger
from tfnb._src.core import context, payloads
from tfnb._src.core.devices import Device
from tfnb._src.core.observer import Execution, Observer
from tfnb._src.execution.codegen import placement_of
from tfnb._src.execution.graph_function import GraphFunction

# A log keeps the latest this many. A step holds no tensor, and takes under a kilobyte.
MAX_STEPS = 100_000
MAX_FUNCTIONS = 1_000


class Output(NamedTuple):
    dtype: DType
    shape: tuple[int, ...]
    nbytes: int


class Step(NamedTuple):
    """One run of a node, an eager op or a Trace block. Times are from `time.perf_counter_ns`."""

    name: str
    op_type: str
    inputs: tuple[str, ...]
    outputs: tuple[Output, ...]
    device: Device | None  # None for a Trace block
    thread: int
    start: int
    end: int


class Gathered(NamedTuple):
    steps: Sequence[Step]
    functions: dict[GraphFunction, Device]  # in the order they first ran, with where they did


class StepLog:
    """Takes notes while it is open: of one thread, or of all."""

    def __init__(
        self, times: bool = False, graphs: bool = False, thread: int | None = None
    ) -> None:
        self.times = times
        self.graphs = graphs
        self.thread = thread
        self.waits_for_gpu = True
        self._lock = threading.Lock()
        self._steps: collections.deque[Step] = collections.deque(maxlen=MAX_STEPS)
        self._functions: dict[GraphFunction, Device] = {}
        self._dropped = 0

    def open(self) -> None:
        _watcher.set_open(self, True)

    def close(self) -> None:
        _watcher.set_open(self, False)

    def add_step(self, step: Step) -> None:
        with self._lock:
            self._dropped += len(self._steps) == self._steps.maxlen
            self._steps.append(step)

    def add_function(self, function: GraphFunction, device: Device) -> None:
        with self._lock:
            self._functions.setdefault(function, device)
            if len(self._functions) > MAX_FUNCTIONS:
                del self._functions[next(iter(self._functions))]
                self._dropped += 1

    def add_span(self, category: str, name: str, start: int, end: int) -> None:
        """Hears of work that is no op, such as tracing. Only the profiler has a use for it."""

    def drain(self) -> Gathered:
        """All that was noted, which the log then forgets."""
        with self._lock:
            gathered, dropped = Gathered(list(self._steps), self._functions), self._dropped
            self._steps.clear()
            self._functions, self._dropped = {}, 0
        if dropped:
            get_logger().warning(
                f"The oldest {dropped} records of this run were dropped: only the latest "
                f"{MAX_STEPS} steps and {MAX_FUNCTIONS} functions are kept."
            )
        return gathered


class _Watcher(Observer):
    """The one observer behind all logs, so that opening one never disturbs another's events."""

    def __init__(self) -> None:
        self._logs: tuple[StepLog, ...] = ()
        self._lock = threading.Lock()
        self._observing = contextlib.ExitStack()

    def set_open(self, log: StepLog, is_open: bool) -> None:
        with self._lock:
            if is_open and not self._logs:
                self._observing.enter_context(context.observing(self))
            others = tuple(each for each in self._logs if each is not log)
            self._logs = (*others, log) if is_open else others
            if not self._logs:
                self._observing.close()

    def _listening(self) -> list[StepLog]:
        thread = threading.get_ident()
        return [log for log in self._logs if log.thread in (None, thread)]

    def op_ran(self, execution: Execution) -> None:
        if execution.error is None:
            name, device = execution.op.name, execution.placement.device
            results = ((y._dtype, y._value) for y in execution.outputs)
            self._note(name, name, (), results, device, execution.start, execution.end)

    def node_ran(
        self, node: Any, results: Sequence[Any], start: int, end: int, error: Exception | None
    ) -> None:
        if error is None:
            device = placement_of(node, _current_device()).device
            inputs = (x.name.removesuffix(":0") for x in node.inputs)
            typed = zip((y._dtype for y in node.outputs), results, strict=True)
            self._note(node.name, node.type, inputs, typed, device, start, end)

    def block_ran(self, name: str, details: dict[str, Any], start: int, end: int) -> None:
        inputs = (f"{key}={value}" for key, value in details.items())
        self._note(name, "Trace", inputs, (), None, start, end)

    def _note(
        self,
        name: str,
        op_type: str,
        inputs: Iterable[str],
        results: Iterable[tuple[DType, Any]],
        device: Device | None,
        start: int,
        end: int,
    ) -> None:
        logs = [log for log in self._listening() if log.times]
        if not logs:
            return
        if device and device.type == "GPU" and any(log.waits_for_gpu for log in logs):
            torch.cuda.synchronize(device.torch_device)  # or the time is only that of the launch
            end = time.perf_counter_ns()
        outputs = tuple(
            Output(dtype, () if dtype._is_handle else tuple(value.shape), payloads.nbytes(value))
            for dtype, value in results
        )
        thread = threading.get_native_id()
        step = Step(name, op_type, tuple(inputs), outputs, device, thread, start, end)
        for log in logs:
            log.add_step(step)

    def function_ran(self, function: Any) -> None:
        for log in self._listening():
            if log.graphs:
                log.add_function(function, _current_device())

    def function_traced(self, concrete: Any, start: int, end: int) -> None:
        self._span("tracing", concrete.graph.name, start, end)

    def code_generated(self, function: Any, start: int, end: int) -> None:
        self._span("code generation", function.name, start, end)

    def function_called(self, concrete: Any, start: int, end: int) -> None:
        self._span("function", concrete.graph.name, start, end)

    def _span(self, category: str, name: str, start: int, end: int) -> None:
        for log in self._listening():
            log.add_span(category, name, start, end)


def _current_device() -> Device:
    return context.local.state.placement().device


_watcher = _Watcher()
block_ran = _watcher.block_ran
