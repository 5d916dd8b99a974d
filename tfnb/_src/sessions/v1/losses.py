"""Losses that are weighted, reduced to one number, and added to the graph's collection."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.scopes import name_scope
from tfnb._src.core.tensor import Tensor
from tfnb._src.library import arrays, math
from tfnb._src.library.math.division import divide_no_nan
from tfnb._src.library.math.powers import log
from tfnb._src.library.nn import losses as entropies
from tfnb._src.library.nn.activations import relu
from tfnb._src.sessions.v1.building import add_to_collection, get_collection
from tfnb._src.values.graph_keys import GraphKeys


class Reduction:
    """What the weighted sum of the losses is divided by."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"


_USUAL = Reduction.SUM_BY_NONZERO_WEIGHTS
_LOSSES = GraphKeys.LOSSES
# What each loss adds to the divisor, given its weight.
_SHARES: dict[str, Callable[[Any], Any]] = {
    Reduction.MEAN: lambda weights: weights,
    Reduction.SUM_OVER_BATCH_SIZE: arrays.ones_like,
    _USUAL: lambda weights: _floats(math.not_equal(weights, 0.0)),
}


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """Weights and reduces losses. The weights are one number, or have the losses' rank.

    >>> float(tf.compat.v1.losses.compute_weighted_loss([1.0, 2.0, 9.0], [1, 3, 0]))
    3.5
    """
    if reduction not in (Reduction.NONE, Reduction.SUM, *_SHARES):
        raise ValueError(f"`reduction` must be one of tf.losses.Reduction, not {reduction!r}.")
    with name_scope(scope or "weighted_loss"):
        losses, weights = convert_to_tensor(losses), _floats(weights)
        if weights.shape.rank and losses.shape.rank not in (None, weights.shape.rank):
            raise ValueError(f"Weights of shape {weights.shape} do not fit losses {losses.shape}.")
        weighted = _floats(losses) * weights
        loss = weighted if reduction == Reduction.NONE else math.reduce_sum(weighted)
        if reduction in _SHARES:
            shares = _SHARES[reduction](weights) * arrays.ones_like(weighted)
            loss = divide_no_nan(loss, math.reduce_sum(shares), name="value")
        loss = math.cast(loss, losses.dtype)
    add_loss(loss, loss_collection)
    return loss


def _floats(value: Any) -> Any:
    return math.cast(value, dtypes.float32)


def _pair(labels: Any, predictions: Any, dtype: Any = dtypes.float32) -> tuple[Any, Any]:
    if labels is None or predictions is None:
        raise ValueError("A loss needs both labels and predictions.")
    predictions = convert_to_tensor(predictions)
    labels, predictions = (math.cast(x, dtype or predictions.dtype) for x in (labels, predictions))
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions


def _plain(name: str, rule: Callable[[Any, Any], Any], summary: str) -> Callable[..., Tensor]:
    def loss(
        labels: Any,
        predictions: Any,
        weights: Any = 1.0,
        scope: str | None = None,
        loss_collection: Any = _LOSSES,
        reduction: str = _USUAL,
    ) -> Tensor:
        with name_scope(scope or name) as scope:
            each = rule(*_pair(labels, predictions))
            return compute_weighted_loss(each, weights, scope, loss_collection, reduction)

    loss.__name__ = loss.__qualname__ = name
    loss.__doc__ = summary
    return loss


mean_squared_error = _plain(
    "mean_squared_error", lambda y, guess: math.square(guess - y), "The mean squared difference."
)
absolute_difference = _plain(
    "absolute_difference", lambda y, guess: abs(guess - y), "The mean absolute difference."
)


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """How far each logit falls short of 1 on the side of its label, which is 0 or 1."""
    with name_scope(scope or "hinge_loss") as scope:
        labels, logits = _pair(labels, logits)
        each = relu(1 - (2 * labels - 1) * logits)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: float = 1.0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line beyond."""
    with name_scope(scope or "huber_loss") as scope:
        labels, predictions = _pair(labels, predictions)
        distance = abs(predictions - labels)
        near = math.minimum(distance, delta)
        each = 0.5 * near * near + delta * (distance - near)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """The binary cross-entropy of probabilities."""
    with name_scope(scope or "log_loss") as scope:
        labels, p = _pair(labels, predictions)
        each = -labels * log(p + epsilon) - (1 - labels) * log(1 - p + epsilon)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """The binary cross-entropy of logits."""
    with name_scope(scope or "sigmoid_cross_entropy_loss") as scope:
        labels, logits = _pair(multi_class_labels, logits, None)
        if label_smoothing > 0:
            labels = labels * (1 - label_smoothing) + label_smoothing / 2
        each = entropies.sigmoid_cross_entropy_with_logits(labels, logits)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """The cross-entropy of logits with one-hot labels."""
    with name_scope(scope or "softmax_cross_entropy_loss") as scope:
        labels, logits = _pair(onehot_labels, logits, None)
        if label_smoothing > 0:
            classes = math.cast(arrays.shape(labels)[-1], logits.dtype)
            labels = labels * (1 - label_smoothing) + label_smoothing / classes
        each = entropies.softmax_cross_entropy_with_logits(arrays.stop_gradient(labels), logits)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Tensor:
    """The cross-entropy of logits with class numbers. Labels and weights may be columns."""
    with name_scope(scope or "sparse_softmax_cross_entropy_loss") as scope:
        logits = convert_to_tensor(logits)
        labels, weights = (
            arrays.squeeze(x, [-1]) if x.shape.rank and x.shape.rank == logits.shape.rank else x
            for x in map(convert_to_tensor, (labels, weights))
        )
        each = entropies.sparse_softmax_cross_entropy_with_logits(labels, logits)
        return compute_weighted_loss(each, weights, scope, loss_collection, reduction)


def add_loss(loss: Any, loss_collection: Any = _LOSSES) -> None:
    """Counts a loss of your own towards `get_total_loss`. Eager code keeps no losses."""
    if loss_collection and not executing_eagerly():
        add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: Any = _LOSSES) -> list[Any]:
    return get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    return get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Tensor:
    """The sum of what the variables' regularizers gave."""
    return math.add_n(get_regularization_losses(scope) or [arrays.constant(0.0)], name=name)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    """The sum of every loss in the graph."""
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return math.add_n(get_losses(scope) + penalties, name=name)
