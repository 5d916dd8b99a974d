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
from tfnb._src.devices.switches import get_device_policy, set_device_policy

__all__ = [
    "VirtualDeviceConfiguration",
    "get_device_policy",
    "get_synchronous_execution",
    "get_virtual_device_configuration",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_device_policy",
    "set_synchronous_execution",
    "set_virtual_device_configuration",
    "set_visible_devices",
]
