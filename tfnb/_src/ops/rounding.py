"""The parts of a real number: its sign, its size and the whole numbers beside it."""

import torch

from tfnb._src.base.dtypes import COMPLEX, FLOATING, INDEX, SIGNED
from tfnb._src.ops.creation import ZerosLike
from tfnb._src.ops.elementwise import unary

# Sign's gradient is zeros, while those of the steps below are None.
Sign = unary("Sign", torch.sgn, SIGNED, gradient=lambda upstream: ZerosLike(upstream))
Sign.kernel_for(FLOATING)(lambda x: torch.where(x.isnan(), x, x.sign()))
Abs = unary("Abs", torch.abs, SIGNED - COMPLEX, derivative=lambda x: Sign(x))

Floor = unary("Floor", torch.floor, FLOATING)
Ceil = unary("Ceil", torch.ceil, FLOATING)
Round = unary("Round", torch.round, FLOATING | INDEX)
Rint = unary("Rint", torch.round, FLOATING)
