"""Records what Keras does on real TensorFlow. Usage: python -m tools.record_keras [FAMILY ...]

Only programs with new names are run: delete a recording to make it anew.
The family "files" writes TensorFlow's fixtures, and has TensorFlow open those that tfnb wrote.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from tests.keras import observing, saved
from tools import ROOT
from tools.runtimes import load_tensorflow


@contextlib.contextmanager
def left_out_if_it_fails(results: dict[str, Any], step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        results[step] = f"{type(error).__name__} on TensorFlow"


def main(families: list[str]) -> None:
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # as for the case tables
    tf = load_tensorflow("tensorflow")
    tf.get_logger().setLevel("ERROR")
    cpu, part = tf.config.list_physical_devices("CPU")[0], tf.config.LogicalDeviceConfiguration()
    tf.config.set_logical_device_configuration(cpu, [part, part])
    if "files" in families:
        families.remove("files")
        fixtures = ROOT / "tests" / "keras" / "fixtures"
        saved.write(tf, fixtures / "tensorflow-2.21")
        for folder in sorted(fixtures.glob("tfnb-*")):
            saved.check(tf, folder)
            print(f"TensorFlow opens {folder.name}")
    for family in families:
        path, lines = observing.recording_path(family), []
        known = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        for name, program in observing.programs(family).items():
            results = known.get(name) or observing.observe(tf, program, left_out_if_it_fails)
            lines.append(f"{json.dumps(name)}:{json.dumps(results)}")
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        path.write_text(text, encoding="utf-8")
        print(f"{family}: {len(lines)} programs")


if __name__ == "__main__":
    main(sys.argv[1:] or [*observing.FAMILIES, "files"])
