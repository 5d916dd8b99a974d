"""Where in a strategy a thread is: in one replica, or across them all."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from tfnb._src.base.device_names import DeviceSpec
from tfnb._src.core import context, hooks
from tfnb._src.core.context import local


@dataclasses.dataclass(eq=False, frozen=True)
class Position:
    """A strategy makes each of its positions once, since tf.function keeps a trace for each."""

    strategy: Any
    replica_context: Any = None
    # Which copy of a distributed variable is meant: in a replica, and in `extended.update`.
    index: int | None = None
    device: DeviceSpec | None = None


def current_index() -> int | None:
    position = local.state.distribution
    return None if position is None else position.index


@contextlib.contextmanager
def at(position: Position) -> Iterator[None]:
    state = local.state
    outer = state.distribution
    try:
        state.distribution = position
        with on_device(position.device):
            yield
    finally:
        state.distribution = outer


def on_device(device: DeviceSpec | None) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if device is None else context.requesting(device)


def staged(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of the user's, after AutoGraph if it is about to be traced."""
    return function if local.state.graph is None else hooks.convert_function(function)
