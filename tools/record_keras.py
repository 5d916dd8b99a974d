"""Records what Keras does on real TensorFlow. Usage: python -m tools.record_keras [FAMILY ...]"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from tests.keras import observing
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
    for family in families:
        lines = [
            f"{json.dumps(name)}:{json.dumps(observing.observe(tf, program, left_out_if_it_fails))}"
            for name, program in observing.programs(family).items()
        ]
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        observing.recording_path(family).write_text(text, encoding="utf-8")
        print(f"{family}: {len(lines)} programs")


if __name__ == "__main__":
    main(sys.argv[1:] or list(observing.FAMILIES))
