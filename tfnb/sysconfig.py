"""How the kernels were built."""

from tfnb._src.devices.details import get_build_info

__all__ = ["get_build_info"]
