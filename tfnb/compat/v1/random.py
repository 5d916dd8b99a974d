"""tf.compat.v1.random: tf.random with TensorFlow 1's names."""

from tfnb._src.sessions.v1.mirror import mirror as _mirror
from tfnb._src.sessions.v1.respelled import multinomial
from tfnb.random import set_seed as set_random_seed

__all__ = ["multinomial", "set_random_seed"]

_mirror(__name__)
