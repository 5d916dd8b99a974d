"""A trace knows which Python values it froze, and whether they have changed since."""

import gc
import weakref

import numpy as np

import tfnb as tf
from tests.sources import define
from tfnb._src.base import provenance

X = tf.constant(1.0)


def reads_of(function, *arguments):
    reads = function.get_concrete_function(*arguments).graph.python_reads
    return {text: read for (text, _), read in reads.items()}


def changed(reads):
    return {text for text, read in reads.items() if read.has_changed()}


def test_only_what_was_really_read_is_noted():
    source = (
        "def f(x, uses_other):\n"
        "    own = 3\n"
        "    if uses_other:\n"
        "        x *= other\n"
        "    return x * rate * own * config['scale'] * np.pi * x.shape.rank\n"
    )
    plain = define(source, rate=2, other=5, config={"scale": 1.0}, np=np)
    reads = reads_of(tf.function(plain), X, False)
    assert {text: read.value for text, read in reads.items()} == {"rate": 2, "config['scale']": 1.0}
    assert provenance.line_number(reads["rate"].site) == 5
    assert not changed(reads)

    plain.__globals__["rate"] = 2.0
    plain.__globals__["config"]["scale"] = 0.5
    assert changed(reads) == {"rate", "config['scale']"}
    assert reads["config['scale']"].current_value() == 0.5


def test_reads_in_branches_helpers_and_inner_functions_count():
    low, high, weights, bias = 1.0, 2.0, np.ones(2, "float32"), tf.Variable(0.0)
    inner = tf.function(lambda x: x * weights + bias)
    inner(X)

    def helper(x):
        return x * low if x > 0 else x * high

    reads = reads_of(tf.function(lambda x: inner(helper(x))), X)
    assert set(reads) == {"low", "high", "weights", "bias"}
    bias.assign(1.0)
    assert not changed(reads)
    high, weights[0], bias = 3.0, 5, tf.Variable(0.0)
    assert changed(reads) == {"high", "weights", "bias"}


class Model:
    rate = 0.1

    @tf.function
    def step(self, x):
        return x * self.rate


def test_an_attribute_is_noted_without_keeping_its_object_alive():
    model = Model()
    reads, alive = reads_of(model.step, X), weakref.ref(model)
    model.rate = 0.2
    assert changed(reads) == {"self.rate"}
    del model
    gc.collect()
    assert alive() is None
    assert not changed(reads)
