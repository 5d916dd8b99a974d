"""Stages that work ahead on other threads.

Handing an element from one Python thread to another costs more than a cheap element does. So
AUTOTUNE works on the caller's thread until it meets elements that are slow to make.
"""

from __future__ import annotations

import atexit
import collections
import os
import threading
import time
import weakref
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from tfnb._src.base import errors
from tfnb._src.core import deadlines
from tfnb._src.data.stages.stage import AUTOTUNE, Stage, Transformation, require_positive
from tfnb._src.data.structure import Element

SLOW_SECONDS = 0.0005
SLOW_IN_A_ROW = 3
TUNED_BUFFER_SIZE = 2
IDLE_SECONDS = 1.0  # a traceback can keep an iterator alive, so a thread also ends when idle
THREAD_NAME = "tf.data"


class Tuned(Transformation):
    """Counts the slow elements in a row, to know when threads are worth it."""

    def begin(self) -> None:
        super().begin()
        self.slow = 0

    def note_time(self, start: float) -> None:
        self.slow = self.slow + 1 if time.perf_counter() - start > SLOW_SECONDS else 0


class Buffer:
    """Elements, or the errors in their places, and the thread that fills it from a source."""

    def __init__(self, source: Stage, size: int) -> None:
        self.source, self.size = source, size
        self.items: collections.deque[Any] = collections.deque()
        self.changed = threading.Condition()
        self.thread: threading.Thread | None = None
        self.deadline = deadlines.Deadline()
        self.is_stopping = False
        _buffers.add(self)

    def take(self) -> Element:
        with self.changed:
            try:
                deadlines.wait_until(self.has_item, self.changed)
            except BaseException:
                self.cancel()
                raise
            item = self.items[0]
            if not isinstance(item, StopIteration):
                self.items.popleft()
                self.changed.notify_all()
        if isinstance(item, BaseException):
            raise StopIteration if isinstance(item, StopIteration) else item
        return item

    def has_item(self) -> bool:
        if self.thread is None and not (self.items and isinstance(self.items[-1], StopIteration)):
            self.deadline, self.is_stopping = deadlines.Deadline(), False
            self.thread = threading.Thread(target=self.fill, name=THREAD_NAME, daemon=True)
            self.thread.start()
        return bool(self.items)

    def fill(self) -> None:
        with self.deadline:
            item: Any = None
            while self.hand_over(item):
                try:
                    item = next(self.source)
                except BaseException as error:
                    is_own = self.is_stopping and isinstance(error, errors.CancelledError)
                    item = None if is_own else error

    def hand_over(self, item: Any) -> bool:
        """Adds an item, and says whether to make another."""
        with self.changed:
            if item is not None:
                self.items.append(item)
                self.changed.notify_all()
            if not isinstance(item, StopIteration):
                self.changed.wait_for(lambda: self.is_stopping or self.has_room(), IDLE_SECONDS)
                if self.has_room() and not self.is_stopping:
                    return True
            self.thread = None
            self.changed.notify_all()
            return False

    def has_room(self) -> bool:
        return len(self.items) < self.size

    def stop(self) -> None:
        """Has the thread end after the element that it is making."""
        with self.changed:
            self.is_stopping = True
            self.changed.notify_all()

    def cancel(self) -> None:
        self.stop()
        self.deadline.cancel("The iterator was abandoned.")

    def settle(self) -> None:
        self.stop()
        with self.changed:
            deadlines.wait_until(lambda: self.thread is None, self.changed)


_buffers: weakref.WeakSet[Buffer] = weakref.WeakSet()


@atexit.register
def _end_threads() -> None:
    """A thread that is inside torch as Python exits would abort the process."""
    for buffer in list(_buffers):
        thread = buffer.thread
        buffer.cancel()
        if thread is not None:
            thread.join(IDLE_SECONDS)


def _only_elements(items: Any) -> list[Element]:
    """What a checkpoint can hold of a buffer. An error that waits there is raised now."""
    for item in items:
        if isinstance(item, BaseException) and not isinstance(item, StopIteration):
            raise item
    return [item for item in items if not isinstance(item, StopIteration)]


class Prefetch(Tuned):
    buffer_size: int

    def check(self) -> None:
        if self.buffer_size < AUTOTUNE:
            raise errors.invalid_argument(f"`buffer_size` cannot be {self.buffer_size}.")

    def begin(self) -> None:
        super().begin()
        self.buffer: Buffer | None = None
        if self.buffer_size > 0 and not self.run.is_preview:
            self.start_buffer()

    def start_buffer(self) -> Buffer:
        size = self.buffer_size if self.buffer_size > 0 else TUNED_BUFFER_SIZE
        self.buffer = Buffer(self.source, size)
        weakref.finalize(self, self.buffer.cancel)
        return self.buffer

    def __next__(self) -> Element:
        if self.buffer is not None:
            return self.buffer.take()
        start = time.perf_counter()
        element = next(self.source)
        self.note_time(start)
        if self.slow == SLOW_IN_A_ROW and self.buffer_size and not self.run.is_preview:
            self.start_buffer()
        return element

    def save(self) -> dict[str, Any]:
        if self.buffer is None:
            return {**super().save(), "ahead": []}
        self.buffer.settle()
        return {**super().save(), "ahead": _only_elements(self.buffer.items)}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        if saved["ahead"]:
            (self.buffer or self.start_buffer()).items.extend(saved["ahead"])


class ParallelMap(Tuned):
    """Several calls run at once, and their results come in order."""

    function: Any
    parallel_calls: int

    def check(self) -> None:
        if self.parallel_calls != AUTOTUNE:
            require_positive(num_parallel_calls=self.parallel_calls)

    def begin(self) -> None:
        super().begin()
        self.call = self.function.opened(self.run)
        self.pending: collections.deque[Future[Element]] = collections.deque()
        self.pool: ThreadPoolExecutor | None = None
        self.width = self.parallel_calls if self.parallel_calls > 0 else os.cpu_count() or 1
        # Seeded random ops would hand out their numbers in whatever order the threads came.
        self.may_thread = not (self.function.is_seeded or self.run.is_preview)
        self.is_threaded = self.may_thread and self.parallel_calls > 1

    def __next__(self) -> Element:
        if self.is_threaded or self.pending:
            try:
                return self.from_threads()
            except (StopIteration, KeyboardInterrupt):
                if self.pool is not None:
                    self.pool.shutdown(wait=False)
                    self.pool = None
                raise
        element = next(self.source)
        start = time.perf_counter()
        result = self.call(*element)
        self.note_time(start)
        self.is_threaded = self.slow == SLOW_IN_A_ROW and self.may_thread and self.width > 1
        return result

    def from_threads(self) -> Element:
        while self.is_threaded and len(self.pending) < self.width:
            try:
                element = next(self.source)
            except StopIteration:
                break
            except errors.OpError as error:  # the elements before it must come first
                deadlines.check()
                self.pending.append(Future())
                self.pending[-1].set_exception(error)
                break
            self.pool = self.pool or ThreadPoolExecutor(self.width, THREAD_NAME)
            self.pending.append(self.pool.submit(self.call, *element))
        if not self.pending:
            raise StopIteration
        while not self.pending[0].done():
            deadlines.check()
            wait([self.pending[0]], deadlines.LONGEST_SLEEP_SECONDS)
        return self.pending.popleft().result()

    def save(self) -> dict[str, Any]:
        return {**super().save(), "ahead": [deadlines.finished(x).result() for x in self.pending]}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        for element in saved["ahead"]:
            self.pending.append(Future())
            self.pending[-1].set_result(element)
