"""TensorFlow 1: a graph is built first, and a session runs parts of it."""
