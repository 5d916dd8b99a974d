"""The one place that fills the hooks by which lower layers reach higher ones."""

from tfnb._src.core import hooks
from tfnb._src.core.tensor import Operand
from tfnb._src.library.arrays.indexing import getitem
from tfnb._src.library.math.operators import OPERATORS
from tfnb._src.ops.creation import constant_node
from tfnb._src.ops.stacking import Pack
from tfnb._src.ops.variables import shape_node


def connect() -> None:
    hooks.constant_node = constant_node
    hooks.pack = Pack
    hooks.shape_node = shape_node
    for name, method in {**OPERATORS, "__getitem__": getitem}.items():
        setattr(Operand, name, method)
