"""tf.random.experimental: what TensorFlow has not yet moved to tf.random."""

from tfnb._src.library.random.stateless import Algorithm, stateless_shuffle

__all__ = ["Algorithm", "stateless_shuffle"]
