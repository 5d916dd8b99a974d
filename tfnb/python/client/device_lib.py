"""The devices with their attributes, as older notebooks list them."""

from tfnb._src.devices.details import list_local_devices

__all__ = ["list_local_devices"]
