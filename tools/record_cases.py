"""Records what real TensorFlow does for the case tables. Usage: record_cases.py [FAMILY ...]"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

sys.path[0] = str(Path(__file__).resolve().parent.parent)
# oneDNN's kernels differ from TensorFlow's own at ties, in NaNs and in the errors that they raise.
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.cases import running, table


def record(family: str) -> None:
    cases = table.load(family)
    entries: dict[str, Any] = {}
    for name in sorted({name for case in cases for name in case.ops}):
        op_def = op_def_registry.get(name)
        entries[f"op {name}"] = op_def and running.describe_op_def(op_def)
    entries |= {case.key: running.observe(tf, case) for case in cases}
    compact = (",", ":")
    lines = [f"{json.dumps(k)}:{json.dumps(v, separators=compact)}" for k, v in entries.items()]
    table.recording_path(family).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{family}: {len(cases)} cases")


if __name__ == "__main__":
    tf.get_logger().setLevel("ERROR")
    for family in sys.argv[1:] or table.families():
        record(family)
