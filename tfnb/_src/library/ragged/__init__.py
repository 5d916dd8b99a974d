"""tf.ragged, and the versions of ordinary functions for ragged tensors."""
