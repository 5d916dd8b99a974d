"""The classes of tf.queue."""
