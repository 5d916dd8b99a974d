"""Differentiation: tapes, backpropagation and forward mode."""
