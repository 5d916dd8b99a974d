"""tf.compat.v1.linalg: tf.linalg with TensorFlow 1's parameters."""

from tfnb._src.sessions.v1.mirror import mirror as _mirror
from tfnb._src.sessions.v1.respelled import norm

__all__ = ["norm"]

_mirror(__name__)
