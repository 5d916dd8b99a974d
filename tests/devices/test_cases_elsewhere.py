"""A sample of the case tables, with the ops queued, and with the ops on a custom device."""

import os

import pytest

import tfnb as tf
from tests.cases import checks, running
from tests.cases.test_cases import CASES, recording

STRIDE = int(os.environ.get("TFNB_CASE_STRIDE", "7"))
SAMPLE = [
    pytest.param(case, recorded, id=f"{family}: {case.key}")
    for family, case in CASES[::STRIDE]
    if isinstance((recorded := recording(family).get(case.key, {})).get("eager"), list)
    and not any("python" in leaf for leaf in recorded["eager"])
]


@pytest.mark.parametrize(("case", "recorded"), SAMPLE)
@pytest.mark.parametrize("scope", ["queued", "custom"])
def test_same_results(case, recorded, scope):
    function = running.program(tf, case)
    with tf.experimental.async_scope() if scope == "queued" else tf.runtime.LoggingDevice():
        inputs = running.tensors(tf, case)
        checks.assert_same(running.describe(tf, function(*inputs)), recorded["eager"], case)
        if isinstance(recorded["gradients"], list):
            seen = running.describe(tf, running.gradients(tf, function, inputs))
            checks.assert_same(seen, recorded["gradients"], case)
