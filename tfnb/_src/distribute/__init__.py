"""tf.distribute: one program on several devices, and on several workers."""
