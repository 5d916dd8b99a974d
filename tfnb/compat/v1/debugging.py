"""tf.compat.v1.debugging: tf.debugging with TensorFlow 1's parameters."""

from tfnb._src.sessions.v1.mirror import mirror as _mirror
from tfnb._src.sessions.v1.respelled import (
    assert_equal,
    assert_greater,
    assert_greater_equal,
    assert_less,
    assert_less_equal,
    assert_near,
    assert_negative,
    assert_non_negative,
    assert_non_positive,
    assert_none_equal,
    assert_positive,
)
from tfnb.math import is_finite, is_inf, is_nan

__all__ = [
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_less",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "is_finite",
    "is_inf",
    "is_nan",
]

_mirror(__name__)
