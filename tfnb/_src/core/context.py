"""The state that decides what an op does: one object a thread, and a few shared settings."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
import weakref
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core import devices
from tfnb._src.core.devices import Device, Placement
from tfnb._src.core.observer import Observer

if TYPE_CHECKING:
    from tfnb._src.core.graph import Graph


@dataclasses.dataclass
class Settings:
    """Switches that hold for the whole process."""

    soft_placement: bool = True
    copy_policy: str = "silent"
    run_functions_eagerly: bool = False
    is_deterministic: bool = False
    # Where ops go outside every `building` block. It is None unless eager execution is disabled.
    base_graph: Graph | None = None


settings = Settings()
observers: list[Observer] = []


class Recorder(Protocol):
    """A tape or a forward accumulator: it sees each op just after the op has run."""

    def record(
        self, op: Any, inputs: Sequence[Any], attrs: dict[str, Any], outputs: Sequence[Any]
    ) -> None: ...

    def tracks(self, tensor: Any) -> bool: ...

    def variable_accessed(self, variable: Any) -> None: ...


class ThreadState:
    """The scopes that one thread is inside."""

    def __init__(self) -> None:
        self.graph = settings.base_graph
        self.building_depth = 0
        self.name_scope = ""
        self.requested_device = devices.ANYWHERE
        self.device_around = devices.ANYWHERE  # what eager code asked for, around a trace
        self.executor: Any = None  # takes the ops, while they run asynchronously
        self.distribution: Any = None  # the strategy, and the replica, that the code runs for
        self.variable_creators: tuple[Any, ...] = ()
        self.tapes: tuple[Any, ...] = ()
        self.accumulators: tuple[Any, ...] = ()
        self.recorders: tuple[Recorder, ...] = ()
        # The one flag of the fast path: where ops run, if they are eager and nobody observes.
        # None is always safe, since the general path works it out again.
        self.direct_device: Device | None = None
        self.sole_device: Device | None = None  # the same, if there is no other to copy from
        self.is_on_lone_host = False  # whoever observes, ops run at once on the only device
        self._placement: Placement | None = None

    def placement(self) -> Placement:
        """The device that the scopes around this op ask for."""
        placement = self._placement
        if placement is None:
            placement = self._placement = devices.choose_device(self.requested_device)
            is_plain = self.executor is None and not placement.is_fallback
            self.is_on_lone_host = is_plain and devices.is_alone(placement.device)
            is_direct = self.graph is None and not observers and self.executor is None
            if is_direct and placement.device.is_plain and not placement.is_fallback:
                self.direct_device = placement.device
                self.sole_device = placement.device if devices.is_alone(placement.device) else None
        return placement

    def forget_placement(self) -> None:
        self.direct_device = self.sole_device = self._placement = None

    def set_recorders(self, tapes: tuple[Any, ...], accumulators: tuple[Any, ...]) -> None:
        # Tapes come first: an accumulator runs ops on the outputs, which they must know by then.
        self.tapes, self.accumulators, self.recorders = tapes, accumulators, tapes + accumulators


_all_states: weakref.WeakSet[ThreadState] = weakref.WeakSet()
_all_states_lock = threading.Lock()


class _Local(threading.local):
    def __init__(self) -> None:
        with _all_states_lock:
            self.state = ThreadState()
            _all_states.add(self.state)


local = _Local()


def forget_placements() -> None:
    """Makes every thread think again about where and how its ops run."""
    with _all_states_lock:
        for state in _all_states:
            state.forget_placement()


@contextlib.contextmanager
def changing_devices() -> Iterator[devices.Registry]:
    """A block that changes where ops would be placed."""
    try:
        yield devices.registry
    finally:
        devices.registry.generation += 1
        forget_placements()


def set_base_graph(graph: Graph | None) -> None:
    """Sends the ops of every thread to `graph`, or runs them at once if that is None."""
    with _all_states_lock:
        settings.base_graph = graph
        for state in _all_states:
            if not state.building_depth:
                state.graph = graph
            state.forget_placement()


@contextlib.contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Tells `observer` what every thread does, until the block ends."""
    try:
        observers.append(observer)
        forget_placements()
        yield
    finally:
        observers.remove(observer)
        forget_placements()


@contextlib.contextmanager
def recording_on(tapes: tuple[Any, ...] = (), accumulators: tuple[Any, ...] = ()) -> Iterator[None]:
    """Lets only these recorders see the block's ops."""
    state = local.state
    outer = state.tapes, state.accumulators
    try:
        state.set_recorders(tapes, accumulators)
        yield
    finally:
        state.set_recorders(*outer)


@contextlib.contextmanager
def building(graph: Graph | None, name_scope: str = "") -> Iterator[None]:
    """Sends the block's ops to `graph`, or runs them at once if that is None.

    Recorders belong to the graph that they were opened in, so the block starts with none.
    """
    state = local.state
    outer = state.graph, state.name_scope, state.building_depth, state.device_around
    try:
        if state.graph is None:
            state.device_around = state.requested_device
        state.building_depth += 1
        state.graph, state.name_scope = graph, name_scope
        with recording_on(), requesting(devices.ANYWHERE if graph else state.requested_device):
            yield
    finally:
        state.graph, state.name_scope, state.building_depth, state.device_around = outer
        if not state.building_depth:
            state.graph = settings.base_graph
        state.forget_placement()


@contextlib.contextmanager
def requesting(device: DeviceSpec) -> Iterator[None]:
    """Asks for exactly `device` within the block, whatever the scopes around it ask for."""
    state = local.state
    outer = state.requested_device
    try:
        state.requested_device = device
        state.forget_placement()
        yield
    finally:
        state.requested_device = outer
        state.forget_placement()


def plain_graph() -> Graph | None:
    """The graph around all the functions that are being traced. None if eager code is there."""
    graph = local.state.graph
    while graph is not None and graph.building_function:
        graph = getattr(graph, "outer_graph", None)
    return graph


def executing_eagerly() -> bool:
    """Whether ops run at once, and do not build a graph.

    >>> tf.executing_eagerly()
    True
    """
    return local.state.graph is None
