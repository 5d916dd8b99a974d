"""What TensorFlow offers only through its C API. docs/runtime.md describes it."""

from tfnb._src.base.monitoring import Counter, Gauge, Sampler, read_metrics
from tfnb._src.devices.asynchronous import async_wait
from tfnb._src.devices.configuration import ensure_cpus
from tfnb._src.devices.custom import CustomDevice, LoggingDevice
from tfnb._src.devices.op_objects import Op
from tfnb._src.devices.parallel import ParallelDevice
from tfnb._src.devices.pluggable import KernelContext, register_device_type, register_kernel

__all__ = [
    "Counter",
    "CustomDevice",
    "Gauge",
    "KernelContext",
    "LoggingDevice",
    "Op",
    "ParallelDevice",
    "Sampler",
    "async_wait",
    "ensure_cpus",
    "read_metrics",
    "register_device_type",
    "register_kernel",
]
