"""Objects with state, and the alias. `__all__` lists what stands directly under tf."""

from tfnb._src.library.alias import alias_tensorflow
from tfnb._src.library.variable_slices import assignable_slice
from tfnb._src.values.module import Module
from tfnb._src.values.tensor_array import TensorArray, TensorArraySpec
from tfnb._src.values.variable import Variable, VariableAggregation, VariableSynchronization
from tfnb._src.values.variable_creators import variable_creator_scope

Variable.__getitem__ = assignable_slice

__all__ = [
    "Module",
    "TensorArray",
    "TensorArraySpec",
    "Variable",
    "VariableAggregation",
    "VariableSynchronization",
    "alias_tensorflow",
    "variable_creator_scope",
]
