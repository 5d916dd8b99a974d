"""What TensorFlow keeps under `tf.experimental`."""

from tfnb._src.devices.asynchronous import async_clear_error, async_scope

__all__ = ["async_clear_error", "async_scope"]

_LAZY = {
    "RowPartition": "tfnb._src.values.ragged.partition",
}
