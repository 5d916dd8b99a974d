"""Both modes as functions of functions, so that tests can compose them."""

import tfnb as tf


def reverse(f):
    def derivative(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = f(x)
        return tape.gradient(y, x)

    return derivative


def forward(f):
    def derivative(x):
        with tf.autodiff.ForwardAccumulator(x, tf.ones_like(x)) as accumulator:
            y = f(x)
        return accumulator.jvp(y)

    return derivative


def jacobian(f, **options):
    def derivative(x):
        with tf.GradientTape(persistent=bool(options)) as tape:
            tape.watch(x)
            y = f(x)
        return tape.jacobian(y, x, **options)

    return derivative


def listed(gradients):
    """A nest of gradients as Python numbers, with None left as it is."""
    return tf.nest.map_structure(
        lambda g: None if g is None else tf.convert_to_tensor(g).numpy().tolist(), gradients
    )
