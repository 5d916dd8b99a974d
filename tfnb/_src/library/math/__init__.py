"""Arithmetic, reductions and linear algebra. `__all__` lists what also stands directly under tf."""

from tfnb._src.library.math.arithmetic import (
    abs,
    add,
    add_n,
    multiply,
    negative,
    scalar_mul,
    subtract,
)
from tfnb._src.library.math.casting import cast, saturate_cast
from tfnb._src.library.math.clipping import clip_by_global_norm, clip_by_norm, clip_by_value
from tfnb._src.library.math.comparison import (
    equal,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    maximum,
    minimum,
    not_equal,
)
from tfnb._src.library.math.complex_numbers import complex
from tfnb._src.library.math.contraction import einsum
from tfnb._src.library.math.division import divide, realdiv, truediv, truncatediv, truncatemod
from tfnb._src.library.math.norms import norm
from tfnb._src.library.math.powers import exp, pow, sqrt, square
from tfnb._src.library.math.products import matmul, tensordot
from tfnb._src.library.math.ranges import linspace, range
from tfnb._src.library.math.reductions import (
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)
from tfnb._src.library.math.rounding import floor, round, sign
from tfnb._src.library.math.scans import cumsum
from tfnb._src.library.math.sorting import argmax, argmin, argsort, sort
from tfnb._src.library.math.special import sigmoid
from tfnb._src.library.math.trigonometry import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cos,
    cosh,
    sin,
    sinh,
    tan,
    tanh,
)

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "add_n",
    "argmax",
    "argmin",
    "argsort",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cast",
    "clip_by_global_norm",
    "clip_by_norm",
    "clip_by_value",
    "complex",
    "cos",
    "cosh",
    "cumsum",
    "divide",
    "einsum",
    "equal",
    "exp",
    "floor",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "linspace",
    "logical_and",
    "logical_not",
    "logical_or",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "norm",
    "not_equal",
    "pow",
    "range",
    "realdiv",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "round",
    "saturate_cast",
    "scalar_mul",
    "sigmoid",
    "sign",
    "sin",
    "sinh",
    "sort",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "tensordot",
    "truediv",
    "truncatediv",
    "truncatemod",
]
