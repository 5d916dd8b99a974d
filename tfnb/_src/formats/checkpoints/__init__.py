"""Checkpoints: the state of objects in a tensor bundle, matched by the paths that reach them."""
