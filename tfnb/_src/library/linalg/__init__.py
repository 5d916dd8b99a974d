"""tf.linalg: decompositions, linear systems and linear operators."""
