"""Event files, and the op that adds to one."""

import itertools
import os
import socket
import threading
import time
from typing import Any

from tfnb._src.base import errors, protos
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Effect, Host, Int64, Resource, Tin
from tfnb._src.filesystem import files, paths
from tfnb._src.formats.records.tfrecord import TFRecordWriter

_next_number = itertools.count().__next__


class EventFile:
    """The payload of a summary writer. Each event is flushed, so TensorBoard sees it at once."""

    name = "summary_writer"
    shape = ()

    def __init__(self, logdir: str, suffix: str) -> None:
        files.makedirs(logdir)
        origin = f"{int(time.time())}.{socket.gethostname()}.{os.getpid()}.{_next_number()}"
        self.path = paths.join(logdir, f"events.out.tfevents.{origin}{suffix}")
        self._records = TFRecordWriter(self.path)
        self._lock = threading.Lock()
        self.is_closed = False
        self.add(file_version="brain.Event:2")

    def add(self, **fields: Any) -> None:
        event = protos.Event(wall_time=time.time(), **fields).SerializeToString()
        with self._lock:
            if self.is_closed:
                raise errors.NotFoundError(None, None, f"The writer of {self.path} is closed.")
            self._records.write(event)
            self._records.flush()

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            self._records.close()

    def __repr__(self) -> str:
        return f"<event file {self.path}>"


@op(effect=Effect.WRITES_STATE, host_only=True)
def WriteEvent(writer: Resource, step: Host[Int64], values: Tin, *, summarize: Any) -> None:
    """Adds the Summary that the function `summarize` makes of some payloads."""
    if not isinstance(step, int):
        raise ValueError(f"`step` must be a scalar, not {step}")
    writer.add(step=step, summary=summarize(*values))


WriteEvent.no_gradient().shape(lambda *inputs, **attrs: None)
