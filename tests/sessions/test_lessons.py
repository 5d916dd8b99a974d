"""Classic TensorFlow 1 lessons, held against what TensorFlow gave for them."""

import json
import sys

import pytest

import tfnb as tf
from tests.sessions.lesson_results import LESSONS, RECORDED, results_of


def roughly(leaf):
    return pytest.approx(leaf, rel=1e-4, abs=1e-6) if isinstance(leaf, float) else leaf


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_gives_tensorflows_results(lesson, monkeypatch):
    for name, module in {"": tf, ".compat": tf.compat, ".compat.v1": tf.compat.v1}.items():
        monkeypatch.setitem(sys.modules, f"tensorflow{name}", module)
    expected = json.loads(RECORDED.read_text(encoding="utf-8"))[lesson.stem]
    seen = results_of(lesson)
    assert seen.keys() == expected.keys()
    for name in expected:
        assert seen[name] == tf.nest.map_structure(roughly, expected[name]), name
    assert tf.executing_eagerly()
