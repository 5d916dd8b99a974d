"""What TensorFlow keeps under `tf.summary.experimental`."""

from tfnb._src.formats.summaries.writers import get_step, set_step, summary_scope, write_raw_pb

__all__ = ["get_step", "set_step", "summary_scope", "write_raw_pb"]
