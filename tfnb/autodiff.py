"""Differentiation, in reverse and in forward mode."""

from tfnb._src.autodiff.forward import ForwardAccumulator
from tfnb._src.autodiff.tape import GradientTape

__all__ = ["ForwardAccumulator", "GradientTape"]
