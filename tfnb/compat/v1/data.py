"""tf.compat.v1.data: tf.data with TensorFlow 1's iterators."""

from tfnb._src.data.version_one import (
    get_output_shapes,
    get_output_types,
    make_initializable_iterator,
    make_one_shot_iterator,
)
from tfnb._src.sessions.v1.mirror import mirror as _mirror

__all__ = [
    "get_output_shapes",
    "get_output_types",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]

_mirror(__name__)
