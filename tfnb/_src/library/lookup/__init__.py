"""tf.lookup."""
