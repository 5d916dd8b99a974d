"""What recorders keep. A weak reference to a payload shows whether anything still holds it."""

import inspect
import sys
import weakref

import pytest

import tfnb as tf
from tests.autodiff.derivatives import listed

pytestmark = pytest.mark.usefixtures("without_cycle_collector")


def payload(tensor):
    return weakref.ref(tensor._value)


def ops_on(tape):
    return [entry.op.name for entry in tape._recording.entries()]


@pytest.fixture
def x():
    return tf.constant([0.5, 1.5])


def test_an_entry_goes_when_nothing_can_reach_it(x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        middle = tf.exp(x)
        last = tf.sin(middle)
        held = payload(middle)
        del middle
        assert ops_on(tape) == ["Exp", "Sin"]
        del last
        assert (ops_on(tape), held()) == ([], None)
        y = x * 2
    assert listed(tape.gradient(y, x)) == [2, 2]


def test_discarded_ops_do_not_pile_up():
    v = tf.Variable([1.0, 2.0])
    with tf.GradientTape() as outer, tf.GradientTape() as inner:
        for _ in range(100):
            tf.split(tf.tanh(v * v), 2)
        assert ops_on(outer) == ops_on(inner) == []


@pytest.mark.parametrize(
    ("op", "keeps_input", "keeps_output"),
    [
        (tf.sin, True, False),
        (tf.exp, False, True),
        (lambda a: a + 1, False, False),
        (lambda a: a * 3, False, False),
        (tf.reduce_sum, False, False),
        (tf.function(lambda a: tf.sin(a * 3)), False, False),
    ],
)
def test_only_what_the_rule_reads_is_kept(x, op, keeps_input, keeps_output):
    with tf.GradientTape() as tape:
        tape.watch(x)
        given = -x
        result = op(given)
        y = -result
    held = payload(given), payload(result)
    del given, result
    assert [each() is not None for each in held] == [keeps_input, keeps_output]
    assert tape.gradient(y, x) is not None


@pytest.mark.parametrize("persistent", [False, True])
def test_the_backward_pass_frees_as_it_goes(x, persistent):
    seen = []

    @tf.custom_gradient
    def probe(a):
        return a, lambda upstream: seen.append(held() is not None) or upstream

    with tf.GradientTape(persistent) as tape:
        tape.watch(x)
        late = tf.exp(probe(x))
        y = -late
    held = payload(late)
    del late
    tape.gradient(y, x)
    assert seen == [persistent]


def test_a_result_does_not_keep_its_tape(x):
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        middle = tf.exp(x)
        y = -middle
    held = payload(middle)
    del middle, tape
    assert held() is None
    assert y.shape == [2]


def test_recompute_grad_keeps_only_the_inputs(x):
    held = []

    def f(a):
        middle = tf.exp(a)
        held.append(payload(middle))
        return tf.sin(middle)

    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.recompute_grad(f)(x)
    assert held[0]() is None
    assert listed(tape.gradient(y, x)) == pytest.approx(listed(tf.cos(tf.exp(x)) * tf.exp(x)))


def test_an_accumulator_keeps_only_the_tangents_of_live_tensors(x):
    with tf.autodiff.ForwardAccumulator(x, x) as accumulator:
        y = tf.sin(x)
        held = payload(y), payload(accumulator.jvp(y))
        for _ in range(50):
            y = tf.sin(y) * x
    assert [each() for each in held] == [None, None]
    assert len(accumulator._tangents) == 2


@pytest.mark.parametrize("differentiates", [True, False])
def test_a_long_chain_is_differentiated_or_dropped_without_recursion(differentiates):
    limit, y = sys.getrecursionlimit(), (x := tf.constant(1.0))
    sys.setrecursionlimit(len(inspect.stack(0)) + 60)
    try:
        with tf.GradientTape() as tape:
            tape.watch(x)
            for _ in range(5000):
                y = y + x
        if differentiates:
            assert float(tape.gradient(y, x)) == 5001
        del y
        assert ops_on(tape) == []
    finally:
        sys.setrecursionlimit(limit)
