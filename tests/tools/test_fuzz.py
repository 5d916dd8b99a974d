import os
import re
import types

import numpy as np
import pytest

from tools.fuzz import comparing, server, table
from tools.fuzz.calls import Call, call


def verdict(ours, theirs):
    found = comparing.difference(ours, theirs, tolerance=1, gradients=True)
    return found and found[0]


def test_each_kind_of_difference_is_named():
    one, error = np.ones(2, "float32"), ("ValueError", "")
    theirs = {"values": [one], "gradients": [one], "static shapes": [[2]]}
    assert verdict(theirs, theirs) is None
    assert verdict(theirs | {"values": [one * 1.01]}, theirs) == "values: numbers"
    assert verdict(theirs | {"values": [one.astype("float64")]}, theirs) == "values: dtype"
    assert verdict(theirs | {"gradients": ["None"]}, theirs) == "gradients: type"
    assert verdict(theirs | {"static shapes": [[None]]}, theirs) == "static shapes: less is known"
    assert verdict(theirs, {"values": error}) == "values: a result, not ValueError"
    assert verdict(theirs, {"values": ("abort", "")}) is None


def test_a_seed_gives_the_same_calls():
    entry = next(table.all_entries(re.compile("^math$")))
    first, second = ([str(each) for each in entry.calls(5, seed=1)] for _ in range(2))
    assert first == second
    assert len(set(first)) == 5


def test_a_call_is_spelled_as_a_case():
    spelled = Call.of("tf.concat", call([np.array([1], "int8")], axis=0))
    assert str(spelled) == "'tf.concat([x0], axis=0)', x0=np.array([1], 'int8')"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the fuzzer needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_calls_after_a_crash_still_run(monkeypatch):
    monkeypatch.setattr(server, "observe", lambda tf, n, traced: n or os._exit(1))
    fork = server.Fork(types.SimpleNamespace())
    first, crashed, last = fork.observe([(1, False), (0, False), (2, False)])
    fork.pipe.close()
    assert (first, crashed["values"][0], last) == (1, "abort", 2)
