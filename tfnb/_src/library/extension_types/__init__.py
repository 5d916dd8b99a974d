"""tf.experimental.ExtensionType: composite tensors that programs define."""
