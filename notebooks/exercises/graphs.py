"""Lessons 6, 7 and 14."""

import numpy as np
import tensorflow as tf

from .judging import expect, expect_close, trying


def check_counter(cls):
    hint = "`+= 1` on a Python int happens once, while tracing. What state can a graph change?"
    with trying(hint):
        counter = cls()
        expect_close([int(counter()) for _ in range(3)], [1, 2, 3], hint)
    expect(hasattr(counter.__call__, "get_concrete_function"), "Keep it a tf.function.")


def check_mean_once(mean):
    hint = "Give it an input_signature with None. `x.shape[0]` is then None, so ask at run time."
    with trying(hint):
        expect_close([mean(tf.range(float(n))) for n in (2, 5)], [0.5, 2], hint)
        count = mean.experimental_get_tracing_count()
    expect(count == 1, f"It has been traced {count} times. {hint}")


def check_collatz_path(path):
    hint = "Carry a tf.TensorArray through the loop, and write at the index `path.size()`."
    with trying(hint):
        expect_close(path(tf.constant(5)), [5, 16, 8, 4, 2, 1], hint)
        expect_close(path(tf.constant(1)), [1], hint)


def _small_graph():
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, name="x")
        root = tf.sqrt(tf.exp(tf.constant(2.0, name="two"), name="power"), name="root")
        tf.cos(x, name="unused")
        return graph, tf.sin(tf.multiply(x, root, name="scaled"), name="result")


def _expect_names(found, wanted, hint):
    expect(not wanted - found, f"It misses {sorted(wanted - found)}. {hint}")
    expect(not found - wanted, f"It should not have {sorted(found - wanted)}.")


def check_needed(needed):
    hint = "Keep a list of nodes still to visit, and add the node of each input to it."
    with trying(hint):
        found = set(needed(_small_graph()[1]))
    _expect_names(found, {"x", "two", "power", "root", "scaled", "result"}, hint)


def check_broadcast_rule(rule):
    hint = "An unknown size against 5 must be 1 or 5, so the result is 5. Against 1, it is unknown."
    for a, b, wanted in [
        ([4, 1], [3], [4, 3]),
        ([None, 1], [1, None], [None, None]),
        ([None], [2, 5], [2, 5]),
        ([5, None], [None, None], [5, None]),
    ]:
        with trying(hint):
            found = list(rule(a, b))
        expect(found == wanted, f"For {a} and {b} it gave {found}, not {wanted}. {hint}")


def check_foldable(foldable):
    hint = "A node can be folded if it has inputs, and all come from nodes found so far."
    with trying(hint):
        found = set(foldable(_small_graph()[0]))
    _expect_names(found, {"two", "power", "root"}, hint)


def check_exp_op(exp, tensor, tape):
    hint = "A tape cannot see NumPy. Write the rule in ops: you are given the output."
    with trying(hint):
        x = tensor(1.0)
        with tape(x) as outer:
            with tape(x) as inner:
                y = exp(x)
            (first,) = inner.gradient(y, [x])
        (second,) = outer.gradient(first, [x])
    expect_close(first.value, np.e, hint)
    expect(second is not None, f"The second derivative is None. {hint}")
    expect_close(second.value, np.e, hint)


def check_stop_op(stop_gradient, tensor, tape):
    hint = "Read `Tape.record`. Which ops does it leave out?"
    with trying(hint):
        x = tensor(3.0)
        with tape(x) as recording:
            y = x * stop_gradient(x)
        expect_close([y.value, recording.gradient(y, [x])[0].value], [9, 3], hint)


def check_merge_pass(merge, trace, tanh, variable):
    hint = "Keep a dict from each dropped output to the one that stays. Look inputs up in it first."
    with trying(hint):
        kept = merge(trace(lambda x: tanh(tanh(x)) + tanh(tanh(x)), [()])[0])
        names = [op.name for op, *_ in kept]
    expect(names == ["tanh", "tanh", "add"], f"tanh(tanh(x)) twice leaves {names}. {hint}")
    expect(all(x is kept[1][3] for x in kept[2][1]), f"The sum reads a dropped node. {hint}")
    nodes = trace(variable(1.0).read, [])[0]
    expect(len(merge(nodes * 2)) == 2, "Two reads of a variable must both stay: see `has_effect`.")
