"""What all strategies share, the default one, and how to find out which is in force."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tfnb._src.base import nest
from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core.context import local
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.distribute.combining import Replicas
from tfnb._src.distribute.extended import StrategyExtended
from tfnb._src.distribute.input import distributed, from_function
from tfnb._src.distribute.options import ReduceOp, ValueContext
from tfnb._src.distribute.position import at, on_device, staged
from tfnb._src.distribute.replica_context import ReplicaContext
from tfnb._src.distribute.values import DistributedValues, regroup, select
from tfnb._src.library.arrays import gather, shape
from tfnb._src.library.math import cast, reduce_prod, reduce_sum, truediv
from tfnb._src.ops.indexed_slices import IndexedSlices
from tfnb._src.values.variable_creators import variable_creator_scope


class Strategy:
    """Says where variables live and on which devices a step runs. Use one of its subclasses."""

    cluster_resolver: Any = None

    def __init__(self, specs: Sequence[DeviceSpec | None], replicas: Replicas) -> None:
        self.extended = StrategyExtended(self, specs, replicas)

    @property
    def num_replicas_in_sync(self) -> int:
        """How many replicas there are, on all workers together."""
        return self.extended._replicas.total

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        """A `with` block in which this is the current strategy, and makes the variables."""
        return _Scope(self)

    @contextlib.contextmanager
    def _in_force(self) -> Iterator[None]:
        self.extended._require_no_other()
        if local.state.distribution is not None or self.extended._is_default:
            yield
            return
        with at(self.extended._across), variable_creator_scope(self._create_variable):
            yield

    def _create_variable(self, next_creator: Callable[..., Any], **kwargs: Any) -> Any:
        raise NotImplementedError

    def run(
        self,
        fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Any = None,
        options: Any = None,
    ) -> Any:
        """Calls `fn` on each replica, with that replica's part of every distributed argument.

        >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
        >>> [x.device[-5:] for x in strategy.run(tf.square, args=(3.0,)).values]
        ['CPU:0', 'CPU:1']
        """
        if not isinstance(args, (list, tuple)):
            raise ValueError(f"`args` must be a list or a tuple, such as (x,), not {args!r:.100}.")
        if not callable(fn):
            raise TypeError(f"`fn` must be a function for the replicas to call, not {fn!r:.100}.")
        self.extended._require_across("run")
        return self._run(fn, args, kwargs or {})

    def _run(self, fn: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        with self._in_force(), at(self.extended._in_replica[0]):
            return self._call_for(0, fn, args, kwargs)()

    def _call_for(self, index: int, fn: Any, args: Any, kwargs: Any) -> Callable[[], Any]:
        args, kwargs = select((args, kwargs), index, self.extended._replicas.here)
        return functools.partial(staged(fn), *args, **kwargs)

    def reduce(self, reduce_op: Any, value: Any, axis: Any = None) -> Any:
        """The sum or mean of a value over the replicas, and also along `axis` unless that is None.

        A mean along an axis counts every row once, even if the replicas have unequal shares.

        >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
        >>> rows = strategy.experimental_distribute_values_from_function(
        ...     lambda context: tf.constant([[1.0, 2.0], [6.0]][context.replica_id_in_sync_group])
        ... )
        >>> float(strategy.reduce("MEAN", rows, axis=0))
        3.0
        """
        self.extended._require_across("reduce")
        reduce_op, replicas = ReduceOp(reduce_op), self.extended._replicas
        if axis is None:
            return nest.map_structure(functools.partial(replicas.reduce, reduce_op), value)

        def along_axis(leaf: Any) -> Any:
            parts = list(map(convert_to_tensor, replicas.parts(leaf)))
            total = replicas.reduce_parts(ReduceOp.SUM, [reduce_sum(x, axis) for x in parts])
            if reduce_op is ReduceOp.SUM:
                return total
            counts = [reduce_prod(gather(shape(x), _from_the_front(axis, x))) for x in parts]
            return truediv(total, cast(replicas.reduce_parts(ReduceOp.SUM, counts), total.dtype))

        return nest.map_structure(along_axis, value)

    def gather(self, value: Any, axis: int) -> Any:
        """The replicas' tensors joined along an axis. Only their sizes along it may differ."""
        self.extended._require_across("gather")
        replicas = self.extended._replicas

        def joined(leaf: Any) -> Any:
            parts = replicas.parts(leaf)
            if type(parts[0]) is IndexedSlices:
                raise NotImplementedError("An IndexedSlices cannot be gathered. Convert it first.")
            is_whole = replicas.workers == 1 and not isinstance(leaf, DistributedValues)
            return leaf if is_whole else replicas.gather_parts(parts, axis)

        return nest.map_structure(joined, value)

    def experimental_distribute_values_from_function(self, value_fn: Callable[..., Any]) -> Any:
        """A distributed value, whose parts `value_fn` makes from a ValueContext for each."""
        replicas, values = self.extended._replicas, []
        for index, device in enumerate(self.extended._devices, replicas.rank * replicas.here):
            with on_device(device):
                values.append(staged(value_fn)(ValueContext(index, replicas.total)))
        return regroup(values, always=True)

    def experimental_distribute_dataset(self, dataset: Any, options: Any = None) -> Any:
        """A dataset whose every batch is cut into a piece for each replica, on all workers."""
        if self.extended._is_default:
            return dataset
        return distributed(dataset, self.extended._replicas)

    def distribute_datasets_from_function(
        self, dataset_fn: Callable[..., Any], options: Any = None
    ) -> Any:
        """Deals the elements of `dataset_fn(InputContext)` to this worker's replicas."""
        return from_function(dataset_fn, self.extended._replicas, self.extended._is_default)

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        """What each replica of this process has of a distributed value, or of a nest."""
        if isinstance(value, DistributedValues):
            return value.values
        count = self.extended._replicas.here if nest.is_nested(value) else 1
        return tuple(select(value, index, count, DistributedValues) for index in range(count))

    def __deepcopy__(self, memo: Any) -> Strategy:
        return self  # the copy of a model stays on the devices of the original


def _from_the_front(axis: Any, x: Any) -> Any:
    return convert_to_tensor(axis) % shape(shape(x))[0]


class _Scope:
    """Unlike a generator's context manager, it can be kept and entered again."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._open: list[contextlib.AbstractContextManager[None]] = []

    def __enter__(self) -> Strategy:
        block = self._strategy._in_force()
        block.__enter__()
        self._open.append(block)
        return self._strategy

    def __exit__(self, *error: Any) -> None:
        self._open.pop().__exit__(None, None, None)


class _DefaultStrategy(Strategy):
    """The one in force outside every scope: one replica, wherever its ops would run anyway."""

    def _run(self, fn: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if local.state.distribution is None:
            return staged(fn)(*args, **kwargs)
        return super()._run(fn, args, kwargs)


_DEFAULT = _DefaultStrategy([None], Replicas())
_for_good = contextlib.ExitStack()


def get_strategy() -> Strategy:
    """The strategy whose scope this is, or else the default one.

    >>> tf.distribute.get_strategy().num_replicas_in_sync
    1
    """
    return (local.state.distribution or _DEFAULT.extended._across).strategy


def has_strategy() -> bool:
    """Whether a strategy other than the default one is in force."""
    return get_strategy() is not _DEFAULT


def get_replica_context() -> ReplicaContext | None:
    """That of the replica that is running. It is None in a scope but outside `strategy.run`."""
    return (local.state.distribution or _DEFAULT.extended._in_replica[0]).replica_context


def in_cross_replica_context() -> bool:
    """Whether this code runs once for all replicas: in a scope, but outside `strategy.run`."""
    return get_replica_context() is None


def experimental_set_strategy(strategy: Strategy | None) -> None:
    """Enters the scope of a strategy with no `with` block, until the next call. None leaves it."""
    _for_good.close()
    if has_strategy():
        raise RuntimeError("`experimental_set_strategy` cannot be called in a strategy's scope.")
    if strategy is not None:
        _for_good.enter_context(strategy.scope())
