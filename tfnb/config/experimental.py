"""Further settings of devices and of execution."""

from tfnb._src.devices.asynchronous import get_synchronous_execution, set_synchronous_execution
from tfnb._src.devices.configuration import LogicalDeviceConfiguration as VirtualDeviceConfiguration
from tfnb._src.devices.configuration import (
    get_logical_device_configuration as get_virtual_device_configuration,
)
from tfnb._src.devices.configuration import (
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_visible_devices,
)
from tfnb._src.devices.configuration import (
    set_logical_device_configuration as set_virtual_device_configuration,
)
from tfnb._src.devices.details import get_device_details
from tfnb._src.devices.memory import (
    get_memory_growth,
    get_memory_info,
    get_memory_usage,
    reset_memory_stats,
    set_memory_growth,
)
from tfnb._src.devices.switches import get_device_policy, set_device_policy
from tfnb._src.devices.tuning import (
    enable_op_determinism,
    enable_tensor_float_32_execution,
    tensor_float_32_execution_enabled,
)

__all__ = [
    "VirtualDeviceConfiguration",
    "enable_op_determinism",
    "enable_tensor_float_32_execution",
    "get_device_details",
    "get_device_policy",
    "get_memory_growth",
    "get_memory_info",
    "get_memory_usage",
    "get_synchronous_execution",
    "get_virtual_device_configuration",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "reset_memory_stats",
    "set_device_policy",
    "set_memory_growth",
    "set_synchronous_execution",
    "set_virtual_device_configuration",
    "set_visible_devices",
    "tensor_float_32_execution_enabled",
]
