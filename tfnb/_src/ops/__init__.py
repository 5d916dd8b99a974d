"""Primitives: kernel, shape rule and gradient side by side, one file a family."""
