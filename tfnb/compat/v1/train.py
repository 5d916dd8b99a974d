"""tf.compat.v1.train: optimizers, the global step and learning rates."""

from tfnb._src.sessions.v1.optimizer import Optimizer
from tfnb._src.sessions.v1.schedules import (
    create_global_step,
    exponential_decay,
    get_global_step,
    get_or_create_global_step,
    global_step,
    piecewise_constant,
)
from tfnb._src.sessions.v1.update_rules import (
    AdagradOptimizer,
    AdamOptimizer,
    GradientDescentOptimizer,
    MomentumOptimizer,
    RMSPropOptimizer,
)
from tfnb.io import write_graph

__all__ = [
    "AdagradOptimizer",
    "AdamOptimizer",
    "GradientDescentOptimizer",
    "MomentumOptimizer",
    "Optimizer",
    "RMSPropOptimizer",
    "create_global_step",
    "exponential_decay",
    "get_global_step",
    "get_or_create_global_step",
    "global_step",
    "piecewise_constant",
    "write_graph",
]
