"""Graphs as TensorFlow's messages, in both directions."""
