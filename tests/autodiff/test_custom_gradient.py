import numpy as np
import pytest

import tfnb as tf
from tests.autodiff.derivatives import forward, jacobian, listed, reverse
from tfnb._src.core.op_def import registry
from tfnb._src.library.functional import gradient_registry

eager_and_traced = pytest.mark.parametrize("wrap", [lambda f: f, tf.function])


@eager_and_traced
def test_variables_get_the_gradients_that_the_rule_gives(wrap):
    weight = tf.Variable(2.0)

    @tf.custom_gradient
    def scaled(x):
        def gradient(upstream, variables):
            assert [v.ref() for v in variables] == [weight.ref()]
            return upstream * weight, [upstream * x * 10]

        return x * weight, gradient

    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = wrap(scaled)(x)
    assert listed(tape.gradient(y, [x, weight])) == [2, 30]


@eager_and_traced
def test_a_rule_can_have_a_rule_of_its_own(wrap):
    @tf.custom_gradient
    def square(x):
        slope = tf.custom_gradient(lambda x: (2 * x, lambda upstream: 77 * upstream))
        return x * x, lambda upstream: upstream * slope(x)

    assert float(reverse(reverse(wrap(square)))(tf.constant(3.0))) == 77
    assert float(wrap(reverse(reverse(square)))(tf.constant(3.0))) == 77


@eager_and_traced
def test_unused_results_send_zeros(wrap):
    @tf.custom_gradient
    def pair(x):
        return (x, {"other": x}), lambda first, second: 5 * first + 7 * second

    assert float(reverse(wrap(lambda x: pair(x)[1]["other"]))(tf.constant(1.0))) == 7


@eager_and_traced
def test_a_method_need_not_answer_for_self(wrap):
    class Reversal(tf.Module):
        @tf.custom_gradient
        def apply(self, x):
            return x, lambda upstream: -upstream

    layer = Reversal()
    assert float(reverse(wrap(lambda x: layer.apply(x)))(tf.constant(1.0))) == -1


def test_a_rule_in_a_traced_loop_reads_the_values_of_its_round():
    @tf.custom_gradient
    def double(x):
        return 2 * x, lambda upstream: upstream * x

    @tf.function
    def f(x):
        for _ in tf.range(3):
            x = double(x)
        return x

    assert float(reverse(f)(tf.constant(1.0))) == float(forward(f)(tf.constant(1.0))) == 1 * 2 * 4


def test_a_jacobian_takes_a_rule_that_needs_values():
    @tf.custom_gradient
    def square(x):
        return np.square(x), lambda upstream: 2 * x.numpy() * upstream.numpy()

    assert listed(jacobian(square)(tf.constant([1.0, 3.0]))) == [[2, 0], [0, 6]]


@eager_and_traced
def test_py_function_has_second_derivatives(wrap):
    cube = wrap(lambda x: tf.py_function(lambda a: a**3, [x], tf.float32))
    assert float(reverse(reverse(cube))(tf.constant(2.0))) == 12


@pytest.fixture
def unique_without_gradient(monkeypatch):
    """Registering lasts for the process, so it is undone."""
    monkeypatch.setattr(gradient_registry, "registered", {})
    monkeypatch.setattr(registry["Unique"], "gradient_rule", None)
    monkeypatch.setattr(registry["Unique"], "stops_gradients", False)
    return lambda x: tf.unique(x)[0]


@eager_and_traced
def test_register_gradient(wrap, unique_without_gradient):
    @tf.RegisterGradient("Unique")
    def _(op, upstream, _of_indices):
        assert op.get_attr("T") == tf.float32
        return tf.gather(upstream, op.outputs[1]) * op.inputs[0]

    assert listed(reverse(wrap(unique_without_gradient))(tf.constant([2.0, 2.0, 5.0]))) == [2, 2, 5]
    with pytest.raises(KeyError, match="has a gradient already"):
        tf.no_gradient("Unique")


def test_no_gradient(unique_without_gradient):
    tf.no_gradient("Unique")
    assert reverse(unique_without_gradient)(tf.constant([2.0])) is None


@pytest.mark.parametrize(("rule", "slope"), [("Fivefold", 5), ("Identity", 1)])
def test_gradient_override_map(monkeypatch, rule, slope):
    monkeypatch.setattr(gradient_registry, "registered", {})
    tf.RegisterGradient("Fivefold")(lambda op, upstream: 5 * upstream)

    def f(x):
        with x.graph.gradient_override_map({"Sign": rule}):
            inside = tf.sign(x)
        return inside + tf.sign(x)

    x = tf.constant(2.0)
    assert float(reverse(tf.function(f))(x)) == slope
    assert float(tf.function(lambda x: tf.gradients(f(x), x)[0])(x)) == slope
