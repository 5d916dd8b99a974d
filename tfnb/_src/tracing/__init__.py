"""tf.function: its arguments, its cache and its concrete functions."""
