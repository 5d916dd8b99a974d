"""The methods of tf.data.Dataset, a family to a file."""
