"""tfnb: TensorFlow with the lid off.

>>> import tfnb as tf
>>> float(tf.reduce_sum(tf.constant([1.0, 2.0]) * 2))
6.0
"""

from tfnb import (
    autodiff,
    autograph,
    config,
    debugging,
    dtypes,
    errors,
    linalg,
    math,
    nest,
    raw_ops,
    types,
    version,
)
from tfnb._src.autodiff.tape import GradientTape, UnconnectedGradients
from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.base.log import get_logger
from tfnb._src.base.shapes import TensorShape
from tfnb._src.control.custom_gradient import custom_gradient
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor, register_tensor_conversion_function
from tfnb._src.core.graph import Graph, Operation
from tfnb._src.core.scopes import device, get_current_name_scope, init_scope, name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec, TypeSpec, type_spec_from_value
from tfnb._src.graphdef.importing import import_graph_def
from tfnb._src.library import wiring as _wiring
from tfnb._src.library.arrays import *
from tfnb._src.library.control_flow import *
from tfnb._src.library.functional import *
from tfnb._src.library.graphs import *
from tfnb._src.library.math import *
from tfnb._src.library.nn import *
from tfnb._src.library.state import *
from tfnb._src.ops.indexed_slices import IndexedSlices, IndexedSlicesSpec
from tfnb._src.sessions import defaults as _defaults
from tfnb._src.tracing.function import function
from tfnb.dtypes import *
from tfnb.version import VERSION as __version__

# Names that are loaded on first use, and where each comes from.
_LAZY: dict[str, str] = {
    "load_library": "tfnb._src.devices.op_libraries",
    "load_op_library": "tfnb._src.devices.op_libraries",
    "RaggedTensor": "tfnb._src.values.ragged.tensor",
    "RaggedTensorSpec": "tfnb._src.values.ragged.tensor",
    "SparseTensor": "tfnb._src.values.sparse_tensor",
    "SparseTensorSpec": "tfnb._src.values.sparse_tensor",
}

_wiring.connect()
_defaults.connect()


def load_ipython_extension(ipython: object) -> None:
    """What `%load_ext tfnb` calls."""
    from tfnb.notebook import _magics

    _magics.load(ipython)  # type: ignore[arg-type]
