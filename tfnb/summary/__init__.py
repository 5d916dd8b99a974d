"""tf.summary: event files for TensorBoard. docs/data.md describes it."""

from tfnb._src.formats.summaries.graphs import graph, trace_export, trace_off, trace_on
from tfnb._src.formats.summaries.kinds import audio, histogram, image, scalar, text
from tfnb._src.formats.summaries.writers import (
    SummaryWriter,
    create_file_writer,
    create_noop_writer,
    flush,
    record_if,
    should_record_summaries,
    write,
)

__all__ = [
    "SummaryWriter",
    "audio",
    "create_file_writer",
    "create_noop_writer",
    "flush",
    "graph",
    "histogram",
    "image",
    "record_if",
    "scalar",
    "should_record_summaries",
    "text",
    "trace_export",
    "trace_off",
    "trace_on",
    "write",
]
