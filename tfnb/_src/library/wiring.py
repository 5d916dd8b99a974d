"""The one place that fills the hooks by which lower layers reach higher ones."""

import sys

from tfnb._src.autograph.conversion import converted
from tfnb._src.core import hooks
from tfnb._src.core.tensor import Operand
from tfnb._src.library.arrays.indexing import getitem
from tfnb._src.library.functional.jacobians import batch_jacobian, jacobian
from tfnb._src.library.math.operators import OPERATORS
from tfnb._src.library.missing_names import missing_name
from tfnb._src.ops.creation import constant_node
from tfnb._src.ops.stacking import Pack
from tfnb._src.ops.variables import shape_node


def connect() -> None:
    hooks.constant_node = constant_node
    hooks.pack = Pack
    hooks.shape_node = shape_node
    hooks.convert_function = converted
    hooks.jacobian, hooks.batch_jacobian = jacobian, batch_jacobian
    for name, method in {**OPERATORS, "__getitem__": getitem}.items():
        setattr(Operand, name, method)
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "tfnb" and "._" not in name:
            vars(module).setdefault("__getattr__", missing_name(name))
