"""Sharing tensors with other libraries, without a copy."""

from tfnb._src.devices.handles import from_dlpack, to_dlpack

__all__ = ["from_dlpack", "to_dlpack"]
