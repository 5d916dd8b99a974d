"""tf.image. An image is shaped (height, width, channels), and may follow a batch axis."""
