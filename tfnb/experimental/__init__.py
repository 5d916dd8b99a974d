"""What TensorFlow keeps under `tf.experimental`."""

from tfnb._src.devices.asynchronous import async_clear_error, async_scope

__all__ = ["async_clear_error", "async_scope"]

_LAZY = {
    "dtensor": "tfnb._src.keras.absent",
    "DynamicRaggedShape": "tfnb._src.library.ragged.dynamic_shape",
    "Optional": "tfnb._src.data.optional",
    "RowPartition": "tfnb._src.values.ragged.partition",
}
