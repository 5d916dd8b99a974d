"""The devices of a strategy, and what code that works across its replicas can do with them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tfnb._src.base import nest
from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core import devices
from tfnb._src.core.context import local
from tfnb._src.distribute.combining import Replicas
from tfnb._src.distribute.options import ReduceOp
from tfnb._src.distribute.position import Position, at, on_device, staged
from tfnb._src.distribute.replica_context import ReplicaContext
from tfnb._src.distribute.values import DistributedValues, Mirrored, container_of, regroup, select
from tfnb._src.distribute.variables import DistributedVariable
from tfnb._src.library.arrays import identity


class StrategyExtended:
    """`strategy.extended`: the lower-level half of a strategy, which optimizers use.

    >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
    >>> with strategy.scope():
    ...     v = tf.Variable(0.0)
    >>> total = strategy.extended.reduce_to("SUM", strategy.run(lambda: tf.ones([])), v)
    >>> _ = strategy.extended.update(v, lambda copy, x: copy.assign_add(x), args=(total,))
    >>> [float(copy) for copy in v.values]
    [2.0, 2.0]
    """

    experimental_require_static_shapes = False

    def __init__(
        self, strategy: Any, specs: Sequence[DeviceSpec | None], replicas: Replicas
    ) -> None:
        self._strategy, self._devices, self._replicas = strategy, tuple(specs), replicas
        self._is_default = specs[0] is None  # it places nothing
        first_id = replicas.rank * replicas.here
        self._across = Position(strategy)
        self._in_replica = [
            Position(strategy, ReplicaContext(strategy, first_id + index), index, device)
            for index, device in enumerate(specs)
        ]
        self._in_update = [Position(strategy, None, *place) for place in enumerate(specs)]

    @property
    def worker_devices(self) -> tuple[str, ...]:
        """The device of each replica in this process."""
        if self._is_default:
            raise RuntimeError("The default strategy has no devices of its own.")
        task = devices.HOST.spec
        return tuple(task.make_merged_spec(each).to_string() for each in self._devices if each)

    parameter_devices = worker_devices

    def _in_multi_worker_mode(self) -> bool:
        return self._replicas.workers > 1

    def call_for_each_replica(self, fn: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        """The older name of `strategy.run`, which Keras's loss scaling uses."""
        return self._strategy.run(fn, args, kwargs)

    def variable_created_in_scope(self, v: Any) -> bool:
        """Whether a variable was made under this strategy."""
        owner = getattr(container_of(v), "_strategy", None)
        return owner is (None if self._is_default else self._strategy)

    def value_container(self, value: Any) -> Any:
        """The distributed variable that `value` is a copy in, or else `value`."""
        return container_of(value)

    @contextlib.contextmanager
    def colocate_vars_with(self, colocate_with_variable: Any) -> Iterator[None]:
        """A `with` block whose new variables are where this one is, as all of a strategy's are."""
        if not self._is_default and not self.variable_created_in_scope(colocate_with_variable):
            raise ValueError(
                f"{colocate_with_variable!r:.100} was not made in the scope of this strategy. Make "
                "the model and its optimizer in the same `with strategy.scope()`."
            )
        with self._strategy.scope():
            yield

    def reduce_to(self, reduce_op: Any, value: Any, destinations: Any, options: Any = None) -> Any:
        """The sum or mean of a distributed value, on a device or wherever some variable is."""
        return self.batch_reduce_to(reduce_op, [(value, destinations)], options)[0]

    def batch_reduce_to(
        self, reduce_op: Any, value_destination_pairs: Iterable[Any], options: Any = None
    ) -> list[Any]:
        """`reduce_to` for each pair."""
        self._require_across("reduce_to")
        reduce_op, replicas = ReduceOp(reduce_op), self._replicas.with_options(options)
        pairs = list(value_destination_pairs)
        if self._is_default:
            return [value for value, _ in pairs]
        results = self._mirrored(lambda pair: replicas.reduce(reduce_op, pair[0]), pairs)
        for index, (_, destination) in enumerate(pairs):
            if not isinstance(destination, DistributedValues):
                name = destination if isinstance(destination, str) else destination.device
                with on_device(DeviceSpec.from_string(name)):
                    results[index] = _copied(replicas.parts(results[index])[0])
        return results

    def _mirrored(self, compute: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Computes a result for each item on the first device, and copies them to the others."""
        with on_device(self._devices[0]):
            copies = [list(map(compute, items))]
        for device in self._devices[1:]:
            with on_device(device):
                copies.append(list(map(_copied, copies[0])))
        return regroup(copies, Mirrored)

    def update(
        self,
        var: Any,
        fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Any = None,
        group: bool = True,
    ) -> Any:
        """Calls `fn(copy, *args, **kwargs)` for each copy of a variable, on the copy's device.

        Within `fn`, every other distributed variable stands for its copy on that device. The
        results come as one mirrored value, or without `group` as a tuple.
        """
        position, fn, kwargs = local.state.distribution, staged(fn), kwargs or {}
        count = len(self._devices)
        if self._is_default:
            results = [fn(var, *args, **kwargs)]
        elif position is not None and position.index is not None:
            # A replica updates its own copy, and leaves the others to their replicas.
            results = [self._update_copy(position.index, var, fn, args, kwargs)]
        else:
            indices = range(count if isinstance(var, DistributedVariable) else 1)
            results = [self._update_copy(index, var, fn, args, kwargs) for index in indices]
        if group:
            return regroup(results, Mirrored)
        return nest.map_structure(lambda *parts: parts, *results)

    def _update_copy(self, index: int, var: Any, fn: Any, args: Any, kwargs: Any) -> Any:
        count = len(self._devices)
        with at(self._in_update[index]):
            own = select(var, index, count, DistributedVariable)
            return fn(own, *select(args, index, count), **select(kwargs, index, count))

    def _require_across(self, method: str) -> None:
        position = local.state.distribution
        self._require_no_other()
        if position is not None and position.replica_context is not None:
            raise RuntimeError(
                f"`{method}` works across replicas, and this code runs in one. Call it outside "
                "`strategy.run`, or use all_reduce, all_gather or merge_call of "
                "tf.distribute.get_replica_context()."
            )

    def _require_no_other(self) -> None:
        position = local.state.distribution
        if position is not None and position.strategy is not self._strategy:
            raise RuntimeError(
                f"Strategies cannot be mixed: {self._strategy!r} is used in the scope of "
                f"{position.strategy!r}."
            )


def _copied(value: Any) -> Any:
    return None if value is None else identity(value)
