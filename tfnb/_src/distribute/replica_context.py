"""What the code of one replica can ask, and do together with the others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import dtypes, nest
from tfnb._src.control.custom_gradient import custom_gradient
from tfnb._src.core.context import local
from tfnb._src.core.conversion import constant, convert_to_tensor
from tfnb._src.core.tensor import Tensor
from tfnb._src.distribute import turns
from tfnb._src.distribute.options import ReduceOp
from tfnb._src.distribute.position import at, staged
from tfnb._src.library.arrays import gather, shape
from tfnb._src.library.math import range as tensor_range
from tfnb._src.library.math import reduce_sum
from tfnb._src.ops.indexed_slices import IndexedSlices


class ReplicaContext:
    """`tf.distribute.get_replica_context()` gives that of the replica that is running.

    >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
    >>> def step():
    ...     context = tf.distribute.get_replica_context()
    ...     return context.all_reduce("SUM", context.replica_id_in_sync_group + 1)
    >>> [int(total) for total in strategy.run(step).values]
    [3, 3]
    """

    def __init__(self, strategy: Any, replica_id_in_sync_group: int) -> None:
        self.strategy = strategy
        self._id = replica_id_in_sync_group

    @property
    def replica_id_in_sync_group(self) -> Tensor:
        """The number of this replica among those of all workers."""
        return constant(self._id, dtypes.int32)

    @property
    def num_replicas_in_sync(self) -> int:
        return self.strategy.num_replicas_in_sync

    @property
    def devices(self) -> tuple[str]:
        return (local.state.placement().device.name,)

    def merge_call(
        self, merge_fn: Callable[..., Any], args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        """Pauses every replica here, and runs `merge_fn(strategy, *args, **kwargs)` once.

        Its arguments are the replicas' together, and each replica gets its part of the result.
        """
        function = functools.partial(staged(merge_fn), self.strategy)
        return self._meet("a merge_call", function, *args, **kwargs or {})

    def _meet(self, what: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        position, extended = local.state.distribution, self.strategy.extended
        is_running = position.replica_context is self if position else extended._is_default
        if not is_running:
            raise RuntimeError(f"Only the replica that is running can do {what}.")
        if extended._replicas.here > 1:
            return turns.meet(turns.Meeting(what, function, (args, kwargs)))
        with at(extended._across):
            return function(*args, **kwargs)

    def all_reduce(self, reduce_op: Any, value: Any, options: Any = None) -> Any:
        """The sum or mean over all replicas of a tensor, or of each in a nest, on every replica."""
        reduce_op, extended = ReduceOp(reduce_op), self.strategy.extended
        replicas = extended._replicas.with_options(options)
        if replicas.total == 1:
            return value

        def merge(leaves: Sequence[Any]) -> Any:
            def reduce(leaf: Any) -> Any:
                return replicas.reduce_parts(reduce_op, replicas.parts(leaf))

            return extended._mirrored(reduce, leaves)

        def reduced(*leaves: Any) -> Any:
            return self._meet(
                f"an all_reduce by {reduce_op.name} of {_count(leaves)}", merge, leaves
            )

        @custom_gradient
        def differentiable(*leaves: Any) -> Any:
            # Every replica's input feeds every output, so the way back is the same reduction.
            return reduced(*leaves), differentiable

        leaves = _tensors_in(value)
        results = differentiable(*leaves) if _is_taped(leaves) else reduced(*leaves)
        return nest.refill(value, iter(results))

    def all_gather(self, value: Any, axis: int, options: Any = None) -> Any:
        """The tensors of all replicas joined along an axis, on every replica.

        >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
        >>> step = lambda: tf.distribute.get_replica_context().all_gather(tf.constant([7]), 0)
        >>> strategy.run(step).values[1].numpy()
        array([7, 7], dtype=int32)
        """
        extended = self.strategy.extended
        replicas = extended._replicas.with_options(options)
        leaves = _tensors_in(value)
        if any(type(leaf) is IndexedSlices for leaf in leaves):
            raise NotImplementedError("An IndexedSlices cannot be gathered. Convert it first.")
        if replicas.total == 1:
            return nest.refill(value, iter(leaves))

        def merge(leaves: Sequence[Any]) -> Any:
            return extended._mirrored(
                lambda x: replicas.gather_parts(replicas.parts(x), axis), leaves
            )

        def gathered(*leaves: Any) -> Any:
            return self._meet(f"an all_gather along axis {axis} of {_count(leaves)}", merge, leaves)

        def own_part(x: Tensor, total: Tensor) -> Tensor:
            size = shape(x)[axis]
            start = reduce_sum(self.all_gather(size[None], 0, options)[: self._id])
            return gather(total, tensor_range(start, start + size), axis=axis)

        @custom_gradient
        def differentiable(*leaves: Any) -> Any:
            def gradient(*upstream: Any) -> Any:
                return list(map(own_part, leaves, self.all_reduce("SUM", upstream, options)))

            return gathered(*leaves), gradient

        results = differentiable(*leaves) if _is_taped(leaves) else gathered(*leaves)
        return nest.refill(value, iter(results))


def _tensors_in(value: Any) -> list[Any]:
    leaves = nest.flatten(value)
    return [x if x is None or type(x) is IndexedSlices else convert_to_tensor(x) for x in leaves]


def _is_taped(leaves: Sequence[Any]) -> bool:
    """Whether a gradient may be asked for. Sparse values, which are gradients, have none."""
    is_tracked = any(
        tape.tracks(x) for tape in local.state.tapes for x in leaves if isinstance(x, Tensor)
    )
    return is_tracked and all(isinstance(x, Tensor) for x in leaves)


def _count(leaves: Sequence[Any]) -> str:
    return f"{len(leaves)} value{'s' * (len(leaves) != 1)}"
