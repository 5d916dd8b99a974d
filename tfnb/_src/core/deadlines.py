"""How a run that waits, or loops, is told to stop: its time is up, or it was cancelled."""

from __future__ import annotations

import concurrent.futures
import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from tfnb._src.base import errors

# A wait is cut into pieces this long. Between them Python handles signals, on every platform and
# whichever thread the system gave them to, and a cancellation is noticed.
LONGEST_SLEEP_SECONDS = 0.05


class _Local(threading.local):
    open: tuple[Deadline, ...] = ()


_local = _Local()


class Deadline:
    """A `with` block whose ops give up after some time, or once any thread calls `cancel`."""

    def __init__(self, timeout_in_ms: float = 0) -> None:
        self._timeout_in_ms = timeout_in_ms
        self._end = time.monotonic() + timeout_in_ms / 1000 if timeout_in_ms > 0 else math.inf
        self._why_cancelled: str | None = None

    def __enter__(self) -> Deadline:
        _local.open += (self,)
        return self

    def __exit__(self, *_: object) -> None:
        _local.open = tuple(each for each in _local.open if each is not self)

    def cancel(self, message: str) -> None:
        self._why_cancelled = message

    def seconds_left(self) -> float:
        """The time that remains. If none does, it raises the error that ends the run."""
        if self._why_cancelled is not None:
            raise errors.CancelledError(None, None, self._why_cancelled)
        left = self._end - time.monotonic()
        if left <= 0:
            message = f"The run did not finish within {self._timeout_in_ms} ms."
            raise errors.DeadlineExceededError(None, None, message)
        return left


def open_deadlines() -> tuple[Deadline, ...]:
    return _local.open


@contextlib.contextmanager
def within(*deadlines: Deadline) -> Iterator[None]:
    """Holds a thread that works for another to that one's deadlines."""
    outer, _local.open = _local.open, deadlines
    try:
        yield
    finally:
        _local.open = outer


def check() -> None:
    """Raises if this thread's run has to stop."""
    for deadline in _local.open:
        deadline.seconds_left()


def wait_until(is_done: Callable[[], bool], condition: threading.Condition) -> None:
    """Like `condition.wait_for`, for as long as this thread's deadlines allow."""
    while not is_done():
        condition.wait(min([LONGEST_SLEEP_SECONDS, *(d.seconds_left() for d in _local.open)]))


def finished(future: concurrent.futures.Future[Any]) -> concurrent.futures.Future[Any]:
    """Waits for a future in a way that the stop button can end, and returns it."""
    while not future.done():
        concurrent.futures.wait([future], LONGEST_SLEEP_SECONDS)
    return future
