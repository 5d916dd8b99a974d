"""tf.compat.v1.math: tf.math with TensorFlow 1's parameters."""

from tfnb._src.sessions.v1.mirror import mirror as _mirror
from tfnb._src.sessions.v1.respelled import (
    argmax,
    argmin,
    count_nonzero,
    in_top_k,
    log_softmax,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    softmax,
)

__all__ = [
    "argmax",
    "argmin",
    "count_nonzero",
    "in_top_k",
    "log_softmax",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "softmax",
]

_mirror(__name__)
