"""tf.signal: Fourier transforms, and what is built on them for sound."""
