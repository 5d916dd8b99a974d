"""Each pass does its job, says so, can be switched off, and changes no result."""

import numpy as np
import pytest

import tfnb as tf

X = tf.constant([[1.0, -0.0], [3.0, 4.0]])
square = tf.function(lambda x: x * x)


def optimised(program, *inputs):
    concrete = tf.function(program).get_concrete_function(*inputs)
    function, changes = concrete._function.optimized()
    return concrete, [node.type for node in function.graph.nodes], changes


@pytest.mark.parametrize(
    ("off", "name", "program", "op", "left"),
    [
        ({"disable_model_pruning": True}, "pruning", lambda x: [tf.sin(x), x][1], "Sin", 0),
        ({"function_optimization": False}, "inlining", square, "PartitionedCall", 0),
        ({"constant_folding": False}, "constant folding", lambda x: x * tf.exp(2.0), "Exp", 0),
        (
            {"common_subgraph_elimination": False},
            "common subexpressions",
            lambda x: tf.sin(x) + tf.sin(x),
            "Sin",
            1,
        ),
        (
            {"arithmetic_optimization": False},
            "arithmetic simplification",
            lambda x: x * 1,
            "Mul",
            0,
        ),
        (
            {"shape_optimization": False},
            "shape simplification",
            lambda x: tf.reshape(x, [2, 2]),
            "Reshape",
            0,
        ),
    ],
)
def test_a_pass(set_options, off, name, program, op, left):
    on, types, changes = optimised(lambda x: program(x), X)
    assert types.count(op) == left
    assert name in {change.pass_name for change in changes}
    set_options(off)
    plain, types, changes = optimised(lambda x: program(x), X)
    assert name not in {change.pass_name for change in changes}
    assert types.count(op) > left or name == "pruning"
    assert on(X).numpy().tobytes() == plain(X).numpy().tobytes() == program(X).numpy().tobytes()


def test_nothing_that_could_change_a_result_is_touched():
    v = tf.Variable(1.0)

    def program(x):
        first = v + 0
        v.assign_add(1)
        return x + 0.0, v + 0 - first, tf.random.uniform([]) - tf.random.uniform([])

    total, step, gap = tf.function(program)(X)
    assert not np.signbit(total[0, 1])
    assert float(step) == 1
    assert float(gap) != 0


def test_a_failure_among_constants_waits_until_its_branch_runs():
    function = tf.function(lambda n: tf.constant(1) // 0 if n > 0 else n)
    assert int(function(tf.constant(0))) == 0
    with pytest.raises(tf.errors.InvalidArgumentError):
        function(tf.constant(1))


def test_a_large_result_is_not_folded():
    assert "Fill" in optimised(lambda x: tf.fill([1000, 1000], 2.0) * x[0, 0], X)[1]


def test_checks_are_stripped_only_on_request(set_options):
    def program(x):
        tf.debugging.assert_positive(x)
        return x

    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.function(program)(X)
    set_options({"debug_stripper": True})
    np.testing.assert_array_equal(tf.function(program)(X), X)


def test_an_unknown_option_is_named(set_options):
    with pytest.raises(ValueError, match="constant_foldin'"):
        set_options({"constant_foldin": False})


def test_a_scalar_is_read_once_until_something_may_have_changed_it():
    rate, weights = tf.Variable(2.0), tf.Variable([1.0])

    @tf.function
    def f(other):
        weights.assign_add([rate * 3])
        before = rate * 3
        other.assign_add(1.0)
        return before, rate * 3

    assert [float(y) for y in f(rate)] == [6, 9]
    nodes = f.get_concrete_function(rate)._function.optimized().function.graph.nodes
    assert [node.type for node in nodes].count("Mul") == 2


def test_folded_constants_that_inference_knew_only_in_part_stay_apart():
    @tf.function
    def f(x):
        ids = [tf.reshape(tf.cast(tf.sqrt([each]), tf.int32), [-1]) for each in ([1.0], [4.0])]
        return [tf.gather(x, each) for each in ids]

    assert [float(y[0]) for y in f(tf.constant([5.0, 6.0, 7.0]))] == [6, 7]
