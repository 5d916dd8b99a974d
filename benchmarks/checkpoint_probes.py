"""What checkpoints cost.

Usage: python -m benchmarks.checkpoint_probes NAME, which prints the figure. TFNB_CHECKPOINT_MB
changes the size from 1,000, and TFNB_ORACLE names TensorFlow's Python if it is not in .oracle.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from tools import ROOT
from tools.runtimes import load_tensorflow

MEGABYTES = int(os.environ.get("TFNB_CHECKPOINT_MB", "1000"))
_PART_MEGABYTES = 20
_KEY = "parts/3/.ATTRIBUTES/VARIABLE_VALUE"


def _parts(tf: Any, megabytes: int) -> list[Any]:
    count = megabytes // _PART_MEGABYTES
    return [tf.Variable(tf.fill([_PART_MEGABYTES * 250_000], float(n))) for n in range(count)]


def seconds(runtime: str, action: str) -> float:
    """The best of three times to "save" or to "restore"."""
    tf, times = load_tensorflow(runtime), []
    checkpoint = tf.train.Checkpoint(parts=_parts(tf, MEGABYTES))
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            path = checkpoint.write(f"{folder}/c")
            if action == "restore":
                start = time.perf_counter()
                checkpoint.read(path).assert_consumed()
            times.append(time.perf_counter() - start)
    return min(times)


def _over_tensorflow(action: str) -> float:
    oracle = os.environ.get("TFNB_ORACLE", ROOT / ".oracle" / "bin" / "python")
    command = [oracle, "-m", "benchmarks.checkpoint_probes", "seconds", "tensorflow", action]
    theirs = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return seconds("tfnb", action) / float(theirs)


def save_slowdown() -> float:
    return _over_tensorflow("save")


def restore_slowdown() -> float:
    return _over_tensorflow("restore")


def _bytes_read(ask: Callable[[Any, str], Any]) -> int:
    """What a question about a checkpoint of twice the usual size takes from the file system."""
    import psutil

    tf, process = load_tensorflow("tfnb"), psutil.Process()
    with tempfile.TemporaryDirectory() as folder:
        first = _parts(tf, _PART_MEGABYTES)[0].read_value()  # All the variables share its memory.
        parts = [tf.Variable(first) for _ in range(2 * MEGABYTES // _PART_MEGABYTES)]
        path = tf.train.Checkpoint(parts=parts).write(f"{folder}/c")
        ask(tf, path)  # The first time may import something.
        before = process.io_counters().read_chars
        ask(tf, path)
        return process.io_counters().read_chars - before


def listing_kilobytes() -> float:
    return _bytes_read(lambda tf, path: tf.train.list_variables(path)) / 1000


def one_tensor_overhead() -> float:
    """The bytes read for one tensor, over its own."""
    read = _bytes_read(lambda tf, path: tf.train.load_variable(path, _KEY))
    return read / (_PART_MEGABYTES * 1e6)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
