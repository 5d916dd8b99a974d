"""Runs every lesson on whatever `tensorflow` is, and gives their `results` as JSON.

To record TensorFlow's: .oracle/bin/python tests/sessions/lesson_results.py
"""

import json
import runpy
from pathlib import Path

LESSONS = sorted(Path(__file__).with_name("lessons").glob("*.py"))
RECORDED = Path(__file__).with_name("lesson_results.json")


def results_of(lesson):
    import tensorflow.compat.v1 as tf

    try:
        return json.loads(json.dumps(runpy.run_path(lesson)["results"], default=_as_list))
    finally:
        tf.reset_default_graph()
        tf.enable_v2_behavior()


def _as_list(array):
    return array.tolist()


if __name__ == "__main__":
    lines = [f"{json.dumps(each.stem)}: {json.dumps(results_of(each))}" for each in LESSONS]
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
