"""The logger that the runtime's warnings go to."""

from __future__ import annotations

import functools
import logging


@functools.cache
def get_logger() -> logging.Logger:
    """The runtime's logger. It has TensorFlow's name, so settings made for that one apply.

    >>> tf.get_logger().name
    'tensorflow'
    """
    logger = logging.getLogger("tensorflow")
    if not logger.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        logger.addHandler(handler)
    return logger
