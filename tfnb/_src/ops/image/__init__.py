"""The ops of tf.image. Images are shaped (batch, height, width, channels)."""
