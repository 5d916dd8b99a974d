"""Every primitive op under its own name, such as `tf.raw_ops.AddV2(x=1, y=2)`."""

from tfnb._src.library import raw_ops as _raw_ops

__getattr__ = _raw_ops.raw_op
__dir__ = _raw_ops.op_names
