"""What TensorFlow keeps under `tf.experimental`."""

from tfnb._src.devices.asynchronous import async_clear_error, async_scope

__all__ = ["async_clear_error", "async_scope"]

_LAZY = {
    "ExtensionType": "tfnb._src.library.extension_types.classes",
    "ExtensionTypeSpec": "tfnb._src.library.extension_types.classes",
    "dispatch_for_api": "tfnb._src.library.extension_types.dispatch",
    "dispatch_for_unary_elementwise_apis": "tfnb._src.library.extension_types.dispatch",
    "dispatch_for_binary_elementwise_apis": "tfnb._src.library.extension_types.dispatch",
    "unregister_dispatch_for": "tfnb._src.library.extension_types.dispatch",
    "dtensor": "tfnb._src.keras.absent",
    "DynamicRaggedShape": "tfnb._src.library.ragged.dynamic_shape",
    "Optional": "tfnb._src.data.optional",
    "RowPartition": "tfnb._src.values.ragged.partition",
}
