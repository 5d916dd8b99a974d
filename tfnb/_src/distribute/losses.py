"""Scales a replica's loss, so that all replicas' gradients add up to that of the whole batch."""

from __future__ import annotations

from typing import Any

from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.distribute.strategy import get_strategy, has_strategy, in_cross_replica_context
from tfnb._src.library.arrays import shape, squeeze
from tfnb._src.library.debugging.assertions import assert_non_negative
from tfnb._src.library.math import cast, reduce_sum
from tfnb._src.library.math.division import divide_no_nan


def _replica_count(caller: str) -> int:
    if has_strategy() and in_cross_replica_context():
        raise RuntimeError(f"`{caller}` scales one replica's loss. Call it in `strategy.run`.")
    return get_strategy().num_replicas_in_sync


def compute_average_loss(
    per_example_loss: Any, sample_weight: Any = None, global_batch_size: Any = None
) -> Tensor:
    """The sum of this replica's losses, over the size of the batch of all replicas.

    Unless it is given, that size is taken to be this replica's times the number of replicas.

    >>> float(tf.nn.compute_average_loss([1.0, 2.0], global_batch_size=4))
    0.75
    """
    losses = convert_to_tensor(per_example_loss)
    if sample_weight is not None:
        losses = _weighted(losses, cast(sample_weight, losses.dtype))
    if global_batch_size is None:
        size = shape(losses)[0] * _replica_count("compute_average_loss")
    else:
        size = convert_to_tensor(global_batch_size)
        if size.shape.rank not in (0, None):
            raise ValueError(f"`global_batch_size` must be a scalar, not of shape {size.shape}.")
        if not size.dtype.is_integer:
            raise TypeError(f"`global_batch_size` must be an integer, not {size.dtype.name}.")
        if type(global_batch_size) is not int or global_batch_size < 0:
            assert_non_negative(size, message="`global_batch_size` cannot be negative.")
    return divide_no_nan(reduce_sum(losses), cast(size, losses.dtype))


def _weighted(losses: Tensor, weights: Tensor) -> Tensor:
    """Weights may have a last axis of size 1 that the losses lack, or lack their last axis."""
    if losses.shape.rank is not None and weights.shape.rank:
        if weights.shape.rank == losses.shape.rank + 1:
            weights = squeeze(weights, -1)
        elif weights.shape.rank == losses.shape.rank - 1:
            weights = weights[..., None]
    return losses * weights


def scale_regularization_loss(regularization_loss: Any) -> Tensor:
    """The sum of some losses that every replica has, over the number of replicas.

    >>> float(tf.nn.scale_regularization_loss([1.0, 2.0]))
    3.0
    """
    return reduce_sum(regularization_loss) / _replica_count("scale_regularization_loss")
