"""Why `ForwardAccumulator.jvp` gave None."""

from tests.findings.programs import check, each_program, new_namespace


@each_program("""
## cut
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    y = tf.floor(x * w)  # <- not-differentiable The tangent of `y` is None | `tf.floor(x * w)`
acc.jvp(y)
## after the block
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    y = x * x
z = y + 1.0  # <- outside-tape after the accumulator from line 1 had closed
acc.jvp(z)
## the gradient after the block
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    with tf.GradientTape() as tape:
        y = tf.reduce_sum(x * x * x)
slope = tape.gradient(y, x)  # <- outside-tape the inner gradient
acc.jvp(slope)
## through NumPy, beside an idle primal
with tf.autodiff.ForwardAccumulator([x, w], [tf.ones(3), 1.0]) as acc:
    y = tf.constant(np.sin(x.numpy()))  # <- left-tensorflow depends on `x`
acc.jvp(y)
## another primal
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    y = w * w
acc.jvp(y)  # <- unconnected `y` does not depend on `x`
## in a traced function
@tf.function
def slope():
    with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
        y = tf.round(x)  # <- not-differentiable
    return acc.jvp(y)
slope()
## sound: one primal is enough
with tf.autodiff.ForwardAccumulator([x, w], [tf.ones(3), 1.0]) as acc:
    y = x * tf.floor(w)
assert acc.jvp(y) is not None
## sound: zeros were asked for
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    y = tf.floor(x)
acc.jvp(y, "zero")
## sound: forward over reverse
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    with tf.GradientTape() as tape:
        y = tf.reduce_sum(x * x * x)
    slope = tape.gradient(y, x)
assert acc.jvp(slope) is not None
""")
def test_findings(source):
    check(source)


def test_nothing_is_guessed_about_an_accumulator_that_ran_unseen():
    before = """
with tf.autodiff.ForwardAccumulator(x, tf.ones(3)) as acc:
    y = tf.floor(x)
"""
    assert not check("acc.jvp(y)", new_namespace(before))
