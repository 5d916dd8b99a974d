"""The two functions of tf.experimental.numpy that Keras calls."""

from tfnb._src.library.numpy_like import finfo, select

__all__ = ["finfo", "select"]
