"""Ops on strings. A string tensor is a NumPy array of bytes, and stays on the host."""
