"""Directives for AutoGraph."""

from tfnb._src.autograph.conversion import do_not_convert
from tfnb._src.autograph.loops import set_loop_options

__all__ = ["do_not_convert", "set_loop_options"]
