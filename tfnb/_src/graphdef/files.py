"""Saving a graph."""

from __future__ import annotations

import os
from typing import Any

from tfnb._src.core.graph import Graph
from tfnb._src.filesystem import paths, streams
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
    path = paths.join(logdir, name)
    streams.write_bytes(path, content)
    return path
