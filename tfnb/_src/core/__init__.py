"""Tensors, ops, graphs and the one dispatch that joins them."""
