"""tf.random: random tensors. With seeds, they are TensorFlow's own numbers."""

from tfnb._src.library.random.sampling import (
    categorical,
    normal,
    shuffle,
    truncated_normal,
    uniform,
)
from tfnb._src.library.random.seeds import set_seed
from tfnb._src.library.random.stateless import (
    Algorithm,
    stateless_categorical,
    stateless_normal,
    stateless_truncated_normal,
    stateless_uniform,
)
from tfnb.random import experimental

__all__ = [
    "Algorithm",
    "categorical",
    "experimental",
    "normal",
    "set_seed",
    "shuffle",
    "stateless_categorical",
    "stateless_normal",
    "stateless_truncated_normal",
    "stateless_uniform",
    "truncated_normal",
    "uniform",
]
