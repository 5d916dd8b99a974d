"""tf.sparse, and the versions of ordinary functions for sparse tensors."""
