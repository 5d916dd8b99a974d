"""What TensorFlow offers only through its C API. docs/runtime.md describes it."""

from tfnb._src.base.monitoring import Counter, Gauge, Sampler, read_metrics
from tfnb._src.devices.asynchronous import async_wait
from tfnb._src.devices.configuration import ensure_cpus
from tfnb._src.devices.custom import CustomDevice, LoggingDevice
from tfnb._src.devices.op_objects import Op
from tfnb._src.devices.parallel import ParallelDevice
from tfnb._src.devices.pluggable import KernelContext, register_device_type, register_kernel
from tfnb._src.filesystem.caches import configure_file_cache
from tfnb._src.filesystem.conformance import check_filesystem
from tfnb._src.filesystem.schemes import register_filesystem
from tfnb._src.graphdef.library import (
    add_function_def,
    add_remove_function_notifier,
    call_function,
    get_function_def,
    get_op_def,
    has_function,
    list_function_names,
    remove_function,
)
from tfnb._src.sessions.named_tensors import (
    dequeue_named_tensor,
    enqueue_named_tensor,
    named_tensor_queue,
)
from tfnb._src.sessions.properties import GraphProperties, TensorProperties
from tfnb._src.sessions.run_metadata import (
    disable_graph_collection,
    disable_run_metadata,
    enable_graph_collection,
    enable_run_metadata,
    export_run_metadata,
)

__all__ = [
    "Counter",
    "CustomDevice",
    "Gauge",
    "GraphProperties",
    "KernelContext",
    "LoggingDevice",
    "Op",
    "ParallelDevice",
    "Sampler",
    "TensorProperties",
    "add_function_def",
    "add_remove_function_notifier",
    "async_wait",
    "call_function",
    "check_filesystem",
    "configure_file_cache",
    "dequeue_named_tensor",
    "disable_graph_collection",
    "disable_run_metadata",
    "enable_graph_collection",
    "enable_run_metadata",
    "enqueue_named_tensor",
    "ensure_cpus",
    "export_run_metadata",
    "get_function_def",
    "get_op_def",
    "has_function",
    "list_function_names",
    "named_tensor_queue",
    "read_metrics",
    "register_device_type",
    "register_filesystem",
    "register_kernel",
    "remove_function",
]
