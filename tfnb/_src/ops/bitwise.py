"""Logic on the bits of integers."""

import torch

from tfnb._src.base.dtypes import INTEGER
from tfnb._src.core.kernel_adapters import same_bits
from tfnb._src.ops.elementwise import binary, unary

BitwiseAnd = binary("BitwiseAnd", torch.bitwise_and, INTEGER, None, unsigned=same_bits)
BitwiseOr = binary("BitwiseOr", torch.bitwise_or, INTEGER, None, unsigned=same_bits)
BitwiseXor = binary("BitwiseXor", torch.bitwise_xor, INTEGER, None, unsigned=same_bits)
Invert = unary("Invert", torch.bitwise_not, INTEGER, unsigned=same_bits)
