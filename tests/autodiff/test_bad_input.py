import pytest

import tfnb as tf
from tests.autodiff.derivatives import forward, jacobian, reverse


@pytest.fixture
def x():
    return tf.Variable([1.0, 2.0])


def test_a_tape_used_twice(x):
    with tf.GradientTape() as tape:
        y = x * x
    tape.gradient(y, x)
    for ask in (tape.gradient, tape.jacobian, tape.batch_jacobian):
        with pytest.raises(RuntimeError, match="persistent=True"):
            ask(y, x)


@pytest.mark.parametrize(("source", "error"), [(3.0, AttributeError), (None, TypeError)])
def test_a_source_that_is_no_tensor_leaves_the_tape_usable(x, source, error):
    with tf.GradientTape() as tape:
        y = x * x
    with pytest.raises(error, match=r"tf\.constant or tf\.Variable"):
        tape.gradient(y, [x, source])
    assert tape.gradient(y, x).numpy().tolist() == [2, 4]


def test_watching_what_is_no_tensor():
    with tf.GradientTape() as tape, pytest.raises(ValueError, match=r"tf\.constant"):
        tape.watch(3.0)


@pytest.mark.parametrize("mode", [reverse, forward, jacobian])
@pytest.mark.parametrize("traced", [False, True])
def test_an_op_without_a_gradient_is_named_with_its_line(x, mode, traced):
    derivative = mode(lambda a: tf.unique(a)[0])
    with pytest.raises(LookupError, match=r"(?s)Unique.*tf\.custom_gradient.*tf\.unique\(a\)"):
        (tf.function(derivative) if traced else derivative)(x)


def test_a_tangent_of_the_wrong_shape(x):
    with pytest.raises(ValueError, match=r"shape \(3,\), but its primal has shape \(2,\)"):
        tf.autodiff.ForwardAccumulator(x, tf.ones(3))


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_a_custom_gradient_that_returns_too_few_values(x, wrap):
    product = tf.custom_gradient(lambda a, b: (a * b, lambda upstream: upstream * b))
    with pytest.raises(ValueError, match=r"each of the 2 .* returned 1\. Return None"):
        reverse(wrap(lambda a: product(a, a)))(x * 1)


def test_a_custom_gradient_that_forgets_its_variables(x):
    with pytest.raises(TypeError, match="must take `variables=None`"):
        tf.custom_gradient(lambda a: (a * x, lambda upstream: upstream))(1.0)
    with pytest.raises(ValueError, match="must return two things"):
        reverse(tf.custom_gradient(lambda a: (a * x, lambda u, variables: u)))(x * 1)


def test_recorders_cannot_be_opened_twice_at_once(x):
    for recorder in (tf.GradientTape(), tf.autodiff.ForwardAccumulator(x, x)):
        with recorder, pytest.raises(ValueError, match="recording already"), recorder:
            pass


def test_an_exception_leaves_nothing_recording(x):
    @tf.custom_gradient
    def failing(a):
        raise ZeroDivisionError

    tape, accumulator = tf.GradientTape(), tf.autodiff.ForwardAccumulator(x, x)
    with pytest.raises(ZeroDivisionError), accumulator, tape, tape.stop_recording():
        failing(x)
    y = x * x
    assert (tape.gradient(y, x), accumulator.jvp(y)) == (None, None)
