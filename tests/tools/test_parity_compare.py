"""What the parity tool expects of a cell, and what it counts as agreement."""

import math

import pytest

from tools.parity.compare import difference, expectation
from tools.parity.score import Score, group_of, scored_part


def tensor(*values, dtype="float32"):
    shape = f"({len(values)},)"
    return {"kind": "tensor", "tf": True, "dtype": dtype, "shape": shape, "values": list(values)}


def text(words):
    return {"kind": "text", "text": words}


def gave(result):
    return {"error": None, "result": result, "names": {}, "printed": []}


def raised(*classes):
    return {"error": [*classes, "Exception"], "message": f"{classes[0]}: no"}


def test_random_values_drop_out_but_their_dtype_and_shape_stay():
    expected = expectation("tf.random.normal([1])", [gave(tensor(0.1)), gave(tensor(0.2))])
    assert difference(expected, gave(tensor(7.0))) is None
    assert "shape" in difference(expected, gave(tensor(7.0, 8.0)))


@pytest.mark.parametrize(
    ("source", "runs"),
    [
        ("print('plain Python')", [gave(text("a"))] * 2),
        ("tf.f()", [gave(tensor(1.0)), None]),
        ("tf.f()", [None, None]),
        ("tf.f()", [gave(tensor(1.0)), raised("ValueError")]),
        ("tf.f()", [raised("ConnectionError", "OSError")] * 2),
    ],
)
def test_cells_that_say_nothing_of_the_runtime_are_not_scored(source, runs):
    assert expectation(source, runs) is None


def test_a_cell_that_gives_a_tensor_is_scored_without_naming_tf():
    assert expectation("x + 1", [gave(tensor(1.0))] * 2) == {"result": tensor(1.0)}


def test_errors_are_compared_by_their_public_class():
    assert expectation("tf.f()", [raised("Private", "TypeError")]) == {"error": "TypeError"}
    expected = expectation("tf.f()", [raised("Private", "InvalidArgumentError", "OpError")])
    assert difference(expected, raised("InvalidArgumentError", "OpError")) is None
    assert "ValueError" in difference(expected, raised("ValueError"))
    assert "no error" in difference(expected, gave(None))


@pytest.mark.parametrize(
    ("expected", "seen", "agree"),
    [
        (tensor(1.0), tensor(1.001), True),
        (tensor(1.0), tensor(1.01), False),
        (tensor(1.0, dtype="float16"), tensor(1.01, dtype="float16"), True),
        (tensor(1.0), tensor(1.0, dtype="float64"), False),
        (tensor(1000, dtype="int32"), tensor(1001, dtype="int32"), False),
        (tensor(math.nan, math.inf), tensor(math.nan, math.inf), True),
        (tensor(math.nan), tensor(0.0), False),
        (text("loss:  0.500"), text("loss: 0.501"), True),
        (text("loss: 0.5"), text("loss: 0.6"), False),
        (text("loss: 0.5"), text("cost: 0.5"), False),
        (text("loss: 0.5"), text("loss: 0.5 0.5"), False),
        (None, tensor(1.0), True),
    ],
)
def test_agreement(expected, seen, agree):
    assert (difference({"result": expected}, gave(seen)) is None) == agree


@pytest.mark.parametrize(("whole", "tally", "shown"), [(False, (1, 3), 2), (True, (0, 1), 1)])
def test_a_program_counts_by_the_cell_or_as_one(whole, tally, shown):
    one = {"result": tensor(1.0)}
    score = Score(whole_programs=whole)
    died_before_the_last = [gave(None), gave(tensor(1.0)), gave(tensor(2.0))]
    score.add({"name": "p", "cells": list("abcd")}, [None, one, one, one], died_before_the_last)
    assert (score.agreed["p"], score.total["p"]) == tally
    assert len(score.differences) == shown


def test_a_program_is_cut_after_its_last_scored_cell():
    program = {"name": "p", "cells": ["a", "b", "c"]}
    assert scored_part(program, [None, {}, None])["cells"] == ["a", "b"]
    assert scored_part(program, [None, None, None]) is None


def test_groups():
    names = ["tf.add", "tf.math.special.dawsn", "guide/tensor"]
    assert list(map(group_of, names)) == ["tf", "tf.math", "guide/tensor"]
