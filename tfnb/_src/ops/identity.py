"""Ops that hand their input on."""

from tfnb._src.base.dtypes import ANY
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import T
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.shape_rules import unchanged


@op(T=ANY)
def Identity(input: T) -> T:
    """A new tensor with the same value. Payloads never change, so nothing is copied."""
    return input


@Identity.gradient
def _(raw_upstream: Tensor) -> Tensor:
    return raw_upstream


@op(T=ANY)
def StopGradient(input: T) -> T:
    """The same value, which differentiation treats as a constant."""
    return input


for _op in (Identity, StopGradient.no_gradient()):
    _op.shape(unchanged)
    _op.value(lambda input, T: input._known)
