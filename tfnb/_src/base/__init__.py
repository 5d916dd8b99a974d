"""Vocabulary that needs no tensors: dtypes, shapes, errors, nests and device names."""
