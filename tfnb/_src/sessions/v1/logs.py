"""tf.compat.v1.logging, which writes to `tf.get_logger()`."""

from __future__ import annotations

from typing import Any

from tfnb._src.base.log import get_logger


def set_verbosity(v: Any) -> None:
    """Shows the messages of this level and above."""
    get_logger().setLevel(v)


def get_verbosity() -> int:
    return get_logger().getEffectiveLevel()


def log_if(level: int, msg: str, condition: Any, *args: Any) -> None:
    if condition:
        get_logger().log(level, msg, *args)


log = get_logger().log
debug = get_logger().debug
info = get_logger().info
warn = warning = get_logger().warning
error = get_logger().error
fatal = get_logger().critical
