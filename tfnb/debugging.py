"""tf.debugging: assertions about tensors."""

from tfnb._src.devices.placement_log import get_log_device_placement, set_log_device_placement
from tfnb._src.library.debugging.assertions import (
    Assert,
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
from tfnb._src.library.debugging.properties import (
    assert_all_finite,
    assert_rank,
    assert_type,
    check_numerics,
)

_LAZY = {
    "disable_check_numerics": "tfnb._src.snapshots.findings.check_numerics",
    "enable_check_numerics": "tfnb._src.snapshots.findings.check_numerics",
}

__all__ = [
    "Assert",
    "assert_all_finite",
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
    "assert_rank",
    "assert_type",
    "check_numerics",
    "get_log_device_placement",
    "set_log_device_placement",
]
