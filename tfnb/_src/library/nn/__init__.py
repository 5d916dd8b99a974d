"""Neural-network functions. `__all__` lists what stands directly under tf."""

from tfnb._src.library.debugging.assertions import Assert, assert_equal, assert_greater, assert_less
from tfnb._src.library.debugging.printing import print_ as print
from tfnb._src.library.debugging.properties import assert_rank
from tfnb._src.library.random.initializers import (
    constant_initializer,
    ones_initializer,
    random_normal_initializer,
    random_uniform_initializer,
    zeros_initializer,
)

__all__ = [
    "Assert",
    "assert_equal",
    "assert_greater",
    "assert_less",
    "assert_rank",
    "constant_initializer",
    "ones_initializer",
    "print",
    "random_normal_initializer",
    "random_uniform_initializer",
    "zeros_initializer",
]
