"""Saving a graph."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from tfnb._src.core.graph import Graph
from tfnb._src.graphdef.reading import require_message


def write_graph(
    graph_or_graph_def: Any, logdir: str | os.PathLike[str], name: str, as_text: bool = True
) -> str:
    """Writes a GraphDef to the file `name` in the folder `logdir`, and returns its path.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder, tf.Graph().as_default() as graph:
    ...     _ = tf.no_op("idle")
    ...     text = pathlib.Path(tf.io.write_graph(graph, folder, "graph.pbtxt")).read_text()
    >>> print(text)
    node { name: "idle" op: "NoOp" } versions { ... }
    """
    from google.protobuf import text_format

    message = graph_or_graph_def
    if isinstance(message, Graph):
        message = message.as_graph_def()
    require_message(message, "GraphDef", "graph_or_graph_def")
    content = (
        text_format.MessageToString(message).encode()
        if as_text
        else message.SerializeToString(deterministic=True)
    )
    path = Path(logdir, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A write that fails half way must not cost the file that was there.
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return str(path)
