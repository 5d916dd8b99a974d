"""tf.data. `stages/` produce the elements, and `methods/` work out their specs."""
