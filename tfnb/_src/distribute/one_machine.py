"""The strategies for the devices of one process."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tfnb._src.autograph.conversion import do_not_convert
from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core import devices as known
from tfnb._src.core.context import settings
from tfnb._src.devices.configuration import MAX_CPUS
from tfnb._src.distribute.combining import Replicas
from tfnb._src.distribute.options import CrossDeviceOps
from tfnb._src.distribute.position import on_device
from tfnb._src.distribute.strategy import Strategy
from tfnb._src.distribute.turns import Turns
from tfnb._src.distribute.values import regroup
from tfnb._src.distribute.variables import create_distributed
from tfnb._src.tracing.function import BoundFunction, Function
from tfnb._src.tracing.function import function as traced


class OneDeviceStrategy(Strategy):
    """Puts the variables of its scope, and what it runs, on one device.

    >>> strategy = tf.distribute.OneDeviceStrategy(tf.runtime.ensure_cpus(2)[1])
    >>> strategy.run(lambda: tf.ones(1)).device[-5:]
    'CPU:1'
    """

    def __init__(self, device: Any) -> None:
        super().__init__([_local_spec(device)], Replicas())

    def _create_variable(self, next_creator: Callable[..., Any], **kwargs: Any) -> Any:
        with on_device(self.extended._devices[0]):
            variable = next_creator(**kwargs)
        variable._strategy = self
        return variable


class Replicating(Strategy):
    """A strategy that keeps a copy of each variable on each of its devices."""

    def __init__(self, specs: Sequence[DeviceSpec], replicas: Replicas) -> None:
        super().__init__(specs, replicas)
        self._threads = ThreadPoolExecutor(MAX_CPUS, "tfnb-replica")  # started as they are needed
        self._traced_runs: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()

    def _create_variable(self, next_creator: Callable[..., Any], **kwargs: Any) -> Any:
        return create_distributed(self, next_creator, **kwargs)

    def _run(self, fn: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        count = self.extended._replicas.here
        if count == 1:
            return super()._run(fn, args, kwargs)
        if isinstance(fn, (Function, BoundFunction)) and not settings.run_functions_eagerly:
            function = fn._function if isinstance(fn, BoundFunction) else fn
            return self._traced_run(function)(*args, **kwargs)
        calls = [self._call_for(index, fn, args, kwargs) for index in range(count)]
        with self._in_force():
            return regroup(Turns(self.extended._in_replica, calls, self._threads).run())

    def _traced_run(self, function: Function) -> Any:
        """Replicas can meet only within one graph, so the tf.function is moved around the run."""
        if function not in self._traced_runs:
            body = function.python_function
            body = body if function._autograph else do_not_convert(body)

            def run(*args: Any, **kwargs: Any) -> Any:
                return self._run(body, args, kwargs)

            run.__name__ = function._name
            relaxes = function._reduce_retracing or function.input_signature is not None
            self._traced_runs[function] = traced(run, reduce_retracing=relaxes)
        return self._traced_runs[function]


class MirroredStrategy(Replicating):
    """One replica on each of several devices: by default every GPU, or failing that every CPU.

    >>> strategy = tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))
    >>> with strategy.scope():
    ...     steps = tf.Variable(0, aggregation=tf.VariableAggregation.SUM)
    >>> _ = strategy.run(lambda: steps.assign_add(tf.constant(1)))
    >>> [int(copy) for copy in steps.values]
    [2, 2]
    """

    def __init__(self, devices: Any = None, cross_device_ops: Any = None) -> None:
        if isinstance(devices, str):
            raise ValueError(f"`devices` must be a list of names, such as [{devices!r}].")
        if cross_device_ops is not None and type(cross_device_ops).__module__ != _HINTS:
            raise ValueError(f"`cross_device_ops` cannot be {cross_device_ops!r}.")
        specs = list(map(_local_spec, devices or ())) or specs_of("GPU") or specs_of("CPU")
        if len(set(specs)) < len(specs):
            raise ValueError(f"`devices` names a device more than once: {devices!r}.")
        super().__init__(specs, Replicas(here=len(specs)))


_HINTS = CrossDeviceOps.__module__  # a class of the user's would expect to be called


def specs_of(device_type: str) -> list[DeviceSpec]:
    return [_local_spec(each.name) for each in known.all_devices() if each.type == device_type]


def _local_spec(device: Any) -> DeviceSpec:
    """A type and an index. The job is left out, since it changes when a cluster is joined."""
    name = device.to_string() if isinstance(device, DeviceSpec) else getattr(device, "name", device)
    spec = DeviceSpec.from_string(name) if isinstance(name, str) else None
    if spec is None or spec.device_type is None:
        raise ValueError(f"A strategy needs devices such as 'GPU:0', not {device!r}.")
    if spec.job not in (None, "localhost", known.registry.job) or spec.task not in (
        None,
        known.registry.task,
    ):
        raise ValueError(f"{name} is in another process. Use MultiWorkerMirroredStrategy for that.")
    return DeviceSpec(device_type=spec.device_type, device_index=spec.device_index or 0)
