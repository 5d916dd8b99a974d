"""tf.random.experimental: what TensorFlow has not moved to tf.random, and old names."""

from tfnb._src.library.random.generator import (
    Generator,
    create_rng_state,
    get_global_generator,
    set_global_generator,
)
from tfnb._src.library.random.stateless import (
    Algorithm,
    index_shuffle,
    stateless_shuffle,
)
from tfnb._src.library.random.stateless import fold_in as stateless_fold_in
from tfnb._src.library.random.stateless import split as stateless_split

__all__ = [
    "Algorithm",
    "Generator",
    "create_rng_state",
    "get_global_generator",
    "index_shuffle",
    "set_global_generator",
    "stateless_fold_in",
    "stateless_shuffle",
    "stateless_split",
]
