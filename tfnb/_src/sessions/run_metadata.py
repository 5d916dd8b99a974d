"""RunMetadata: what ran, where and for how long, for one session run or for the whole process."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from tfnb._src.base import protos
from tfnb._src.core.devices import Device
from tfnb._src.execution.codegen import placement_of
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.graphdef.exporting import graph_def
from tfnb._src.sessions.step_log import Step, StepLog

_of_process = StepLog()
_switching = threading.Lock()


def _switch(**flags: bool) -> None:
    with _switching:
        vars(_of_process).update(flags)
        if _of_process.times or _of_process.graphs:
            _of_process.open()
        else:
            _of_process.close()


def enable_run_metadata() -> None:
    """Starts to note the time, device and outputs of every op and node, on every thread.

    >>> tf.runtime.enable_run_metadata()
    >>> total = tf.constant([1.0, 2.0]) + 3
    >>> tf.runtime.disable_run_metadata()
    >>> tf.runtime.export_run_metadata().step_stats.dev_stats[0].node_stats[-1].node_name
    'AddV2'
    """
    _switch(times=True)


def disable_run_metadata() -> None:
    """Stops noting steps. Those noted so far wait for `export_run_metadata`."""
    _switch(times=False)


def enable_graph_collection() -> None:
    """Starts to note the graphs of each function that runs. It times nothing.

    >>> tf.runtime.enable_graph_collection()
    >>> six = tf.function(lambda: tf.constant(2) * 3)()
    >>> tf.runtime.disable_graph_collection()
    >>> graphs = tf.runtime.export_run_metadata().function_graphs[-1]
    >>> [node.op for node in graphs.post_optimization_graph.node]
    ['Const']
    """
    _switch(graphs=True)


def disable_graph_collection() -> None:
    """Stops noting graphs. Those noted so far wait for `export_run_metadata`."""
    _switch(graphs=False)


def export_run_metadata() -> Any:
    """A RunMetadata message with all that was noted since the last export."""
    message = protos.RunMetadata()
    steps, functions = _of_process.drain()
    _add_steps(message, steps)
    for function, device in functions.items():
        optimized = function.optimized().function
        after = graph_def(optimized.graph, as_is=True)
        partitions = _partitions(optimized, after, device)
        message.partition_graphs.extend(partitions)
        message.function_graphs.add(
            pre_optimization_graph=graph_def(function.graph, as_is=True),
            post_optimization_graph=after,
            partition_graphs=partitions,
        )
    return message


def add_profiled(step: Step) -> None:
    """Keeps one of the profiler's steps for the next export, unless it is noted in any case."""
    if not _of_process.times:
        _of_process.add_step(step)


@contextlib.contextmanager
def recording(options: Any, message: Any) -> Iterator[None]:
    """Fills a RunMetadata with what RunOptions ask to know of the function that the block runs."""
    if message is None:
        yield
        return
    times = options is not None and options.trace_level > 0
    graphs = options is not None and options.output_partition_graphs
    log = StepLog(times, graphs, threading.get_ident())
    try:
        if times or graphs:
            log.open()
        yield
    finally:
        log.close()
    steps, functions = log.drain()
    message.Clear()
    _add_steps(message, steps)
    for function, device in list(functions.items())[:1]:  # the others are those that it called
        optimized = function.optimized().function
        whole = graph_def(optimized.graph, as_is=True)
        message.partition_graphs.extend(_partitions(optimized, whole, device))


def _add_steps(message: Any, steps: Iterable[Step]) -> None:
    to_epoch = time.time_ns() - time.perf_counter_ns()
    rows: dict[str, Any] = {}
    for step in steps:
        # A Trace block spans other steps. In a row of its own it leaves a device's total true.
        row = step.device.name if step.device else "/host:CPU"
        if row not in rows:
            rows[row] = message.step_stats.dev_stats.add(device=row)
        start, length = step.start + to_epoch, step.end - step.start
        stats = rows[row].node_stats.add(
            node_name=step.name,
            timeline_label=f"{step.name} = {step.op_type}({', '.join(step.inputs)})",
            thread_id=step.thread,
            all_start_nanos=start,
            op_end_rel_nanos=length,
            all_end_rel_nanos=length,
            all_start_micros=start // 1000,
            op_end_rel_micros=length // 1000,
            all_end_rel_micros=length // 1000,
        )
        for slot, output in enumerate(step.outputs):
            memory = {"requested_bytes": output.nbytes, "allocated_bytes": output.nbytes}
            description = {
                "dtype": output.dtype.as_datatype_enum,
                "shape": {"dim": [{"size": size} for size in output.shape]},
                "allocation_description": memory,
            }
            stats.output.add(slot=slot, tensor_description=description)


def _partitions(function: GraphFunction, whole: Any, default: Device) -> list[Any]:
    """A GraphDef for each device, with the nodes that run there."""
    placed = {node.name: placement_of(node, default).device for node in function.graph.nodes}
    parts: dict[Device, Any] = {}
    for node in whole.node:
        device = placed.get(node.name, default)
        if device not in parts:
            parts[device] = protos.GraphDef(library=whole.library, versions=whole.versions)
        parts[device].node.append(node)
        parts[device].node[-1].device = device.name
    return list(parts.values())
