"""Has real TensorFlow write the GraphDefs in tests/graphdef/fixtures.

Run `.oracle/bin/python -m tools.record_graphs` after changing tests/graphdef/programs.py.
"""

from __future__ import annotations

import gzip
from pathlib import Path

import tensorflow as tf

from tests.graphdef import programs

if __name__ == "__main__":
    folder = Path(programs.__file__).with_name("fixtures")
    for name, program in programs.programs(tf).items():
        message = programs.trace(tf, program).graph.as_graph_def()
        content = gzip.compress(message.SerializeToString(deterministic=True), mtime=0)
        (folder / f"{name}.pb.gz").write_bytes(content)
