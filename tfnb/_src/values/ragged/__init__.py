"""Ragged tensors: a flat tensor of values, and one row partition for each ragged axis."""
