"""The profiler: a timeline of everything that ran, saved as a Chrome trace."""

from __future__ import annotations

import collections
import gzip
import itertools
import json
import os
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from tfnb._src.base import errors, provenance
from tfnb._src.core.devices import HOST
from tfnb._src.sessions import run_metadata, step_log
from tfnb._src.sessions.step_log import Step, StepLog


class ProfilerOptions(NamedTuple):
    """What the profiler records.

    At a `host_tracer_level` of 0 it records nothing of the host, at 1 `Trace` blocks and
    tf.function's work, and from 2 each op too. A `python_tracer_level` of 1 adds calls of Python
    functions, on the thread that starts the profiler. A `device_tracer_level` of 0 leaves out ops
    on a GPU. Nothing is recorded for the first `delay_ms`.

    >>> tf.profiler.experimental.ProfilerOptions(host_tracer_level=1).device_tracer_level
    1
    """

    host_tracer_level: int = 2
    python_tracer_level: int = 0
    device_tracer_level: int = 1
    delay_ms: int | None = None


class _Span(NamedTuple):
    category: str
    name: str
    thread: int
    start: int
    end: int
    details: dict[str, str]


class _Timeline(StepLog):
    """The log of one profile: its steps, and the spans of time around them."""

    def __init__(self, logdir: Path, options: ProfilerOptions) -> None:
        super().__init__(times=True)
        self.logdir = logdir
        self.options = options
        self.waits_for_gpu = options.device_tracer_level > 0
        self.begins = time.perf_counter_ns() + int((options.delay_ms or 0) * 1e6)
        self.spans: collections.deque[_Span] = collections.deque(maxlen=step_log.MAX_STEPS)
        self.outer_hook = sys.getprofile()
        self._call_starts: dict[FrameType, int] = {}

    def add_step(self, step: Step) -> None:
        if step.device is None:
            is_wanted = self.options.host_tracer_level > 0
        elif step.device.type == "CPU":
            is_wanted = self.options.host_tracer_level > 1
        else:
            is_wanted = self.options.device_tracer_level > 0
        if is_wanted and step.start >= self.begins:
            super().add_step(step)
            run_metadata.add_profiled(step)

    def add_span(self, category: str, name: str, start: int, end: int) -> None:
        if start >= self.begins and (self.options.host_tracer_level > 0 or category == "python"):
            thread = threading.get_native_id()
            with self._lock:
                self.spans.append(_Span(category, name, thread, start, end, {}))

    def on_python_event(self, frame: FrameType, event: str, _: Any) -> None:
        if _running is not self:  # another thread has stopped it, and cannot take this hook off
            sys.setprofile(self.outer_hook)
        elif event == "call" and not provenance.is_runtime_file(frame.f_code.co_filename):
            self._call_starts[frame] = time.perf_counter_ns()
        elif event == "return" and frame in self._call_starts:
            start = self._call_starts.pop(frame)
            self.add_span("python", frame.f_code.co_qualname, start, time.perf_counter_ns())

    def chrome_trace(self) -> dict[str, Any]:
        """The timeline in the Trace Event format. Each device is shown as a process."""
        steps = self.drain().steps
        with self._lock:
            rows = [(HOST.name, span) for span in self.spans]
        rows += map(_as_row, steps)
        numbers = {name: n for n, name in enumerate(sorted({device for device, _ in rows}), 1)}
        events: list[dict[str, Any]] = [
            {"ph": "M", "name": "process_name", "pid": number, "args": {"name": name}}
            for name, number in numbers.items()
        ]
        for device, span in sorted(rows, key=lambda row: (row[1].start, -row[1].end)):
            where = {"ph": "X", "pid": numbers[device], "tid": span.thread}
            when = {"ts": (span.start - self.begins) / 1000, "dur": (span.end - span.start) / 1000}
            events.append(
                where | when | {"cat": span.category, "name": span.name, "args": span.details}
            )
        return {"displayTimeUnit": "ns", "traceEvents": events}


def _as_row(step: Step) -> tuple[str, _Span]:
    """The name of a step's device, and the step as a span."""
    when = step.thread, step.start, step.end
    if step.device is None:
        keywords = {key: value for key, _, value in (x.partition("=") for x in step.inputs)}
        return HOST.name, _Span("trace", step.name, *when, keywords)
    details = {
        "op": step.op_type,
        "outputs": ", ".join(f"{y.dtype.name}{list(y.shape)}" for y in step.outputs),
        "bytes": str(sum(y.nbytes for y in step.outputs)),
    }
    return step.device.name, _Span("op", step.name, *when, details)


_running: _Timeline | None = None
_switching = threading.Lock()


def start(logdir: str | os.PathLike[str], options: ProfilerOptions | None = None) -> None:
    """Starts to record what every thread runs. `stop` saves that under `logdir`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as logdir:
    ...     tf.profiler.experimental.start(logdir)
    ...     total = tf.constant(1) + 2
    ...     tf.profiler.experimental.stop()
    ...     [path.name for path in pathlib.Path(logdir).glob("plugins/profile/*/*")]
    ['tfnb.trace.json.gz']
    """
    global _running
    if not isinstance(options, (ProfilerOptions, type(None))):
        raise TypeError(f"`options` must be a ProfilerOptions, not {options!r}.")
    timeline = _Timeline(Path(os.fsdecode(logdir)).absolute(), options or ProfilerOptions())
    with _switching:
        if _running is not None:
            raise errors.AlreadyExistsError(None, None, "Another profiler is running.")
        _running = timeline
        timeline.open()
    if timeline.options.python_tracer_level > 0:
        sys.setprofile(timeline.on_python_event)


def stop(save: bool = True) -> None:
    """Stops the profiler, and saves a trace that Perfetto and chrome://tracing open.

    >>> tf.profiler.experimental.start("logs")
    >>> tf.profiler.experimental.stop(save=False)
    """
    global _running
    with _switching:
        timeline, _running = _running, None
        if timeline is None:
            raise errors.UnavailableError(None, None, "No profiler is running.")
        timeline.close()
    if sys.getprofile() == timeline.on_python_event:
        sys.setprofile(timeline.outer_hook)
    if save:
        try:
            text = json.dumps(timeline.chrome_trace())
            path = _new_run_folder(timeline.logdir) / "tfnb.trace.json.gz"
            path.write_bytes(gzip.compress(text.encode(), compresslevel=1))
        except OSError as error:
            is_denied = isinstance(error, PermissionError)
            kind = errors.PermissionDeniedError if is_denied else errors.FailedPreconditionError
            message = f"Cannot save the profile under {timeline.logdir}: {error.strerror}."
            raise kind(None, None, message) from None


def _new_run_folder(logdir: Path) -> Path:
    """A folder named for the time, as TensorFlow's is. Two runs in one second get two."""
    runs = logdir / "plugins" / "profile"
    runs.mkdir(parents=True, exist_ok=True)
    now = time.strftime("%Y_%m_%d_%H_%M_%S")
    names: Iterable[str] = itertools.chain([now], (f"{now}_{n}" for n in itertools.count(1)))
    folder = next(runs / name for name in names if not (runs / name).exists())
    folder.mkdir()
    return folder


class Profile:
    """Runs the profiler for the length of a `with` block.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as logdir, tf.profiler.experimental.Profile(logdir):
    ...     total = tf.constant(1) + 2
    """

    def __init__(
        self, logdir: str | os.PathLike[str], options: ProfilerOptions | None = None
    ) -> None:
        self._logdir = logdir
        self._options = options

    def __enter__(self) -> None:
        start(self._logdir, self._options)

    def __exit__(self, *error: object) -> None:
        stop()


class Trace:
    """Marks a `with` block on the timeline, with the keywords as its details.

    It does nothing unless the profiler is running or run metadata is enabled.

    >>> with tf.profiler.experimental.Trace("train", step_num=1) as trace:
    ...     trace.set_metadata(loss=0.5)
    """

    def __init__(self, name: str, **kwargs: Any) -> None:
        self._name = name
        self._details = kwargs
        self._start = 0

    def set_metadata(self, **kwargs: Any) -> None:
        """Adds details that were not known when the block began."""
        self._details |= kwargs

    def __enter__(self) -> Trace:
        self._start = time.perf_counter_ns()
        return self

    def __exit__(self, *error: object) -> None:
        step_log.block_ran(str(self._name), self._details, self._start, time.perf_counter_ns())
