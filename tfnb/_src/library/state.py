"""Variables and modules. `__all__` lists what stands directly under tf."""

from tfnb._src.values.variable import Variable, VariableAggregation, VariableSynchronization

__all__ = ["Variable", "VariableAggregation", "VariableSynchronization"]
