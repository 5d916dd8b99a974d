"""Lessons 3 to 5."""

import numpy as np
import tensorflow as tf

from .judging import expect_close, gradient_of, numbers, trying


def check_matmul_rule(rule):
    upstream, x, w = numbers(2, 4), numbers(2, 3, seed=1), numbers(3, 4, seed=2)
    hint = "x is [2, 3], w is [3, 4] and upstream [2, 4]. Which matrix products have those shapes?"
    with trying(hint):
        of_x, of_w = rule(upstream, x, w)
    expect_close(of_x, gradient_of(lambda x: (x @ w) * upstream, x), hint)
    expect_close(of_w, gradient_of(lambda w: (x @ w) * upstream, w), hint)


def check_by_hand(by_hand):
    x, w, b = numbers(3), tf.constant(0.4), tf.constant(-0.2)
    hint = "Go through the tanh too. And `w` and `b` were broadcast, so their gradients are sums."
    with trying(hint):
        of_w, of_b = by_hand(x, w, b)
    expect_close(of_b, gradient_of(lambda b: tf.tanh(x * w + b) ** 2, b), hint)
    expect_close(of_w, gradient_of(lambda w: tf.tanh(x * w + b) ** 2, w), hint)


def check_newton_step(step):
    hint = "Take the first gradient inside a second tape, which must watch `x` as well."
    with trying(hint):
        expect_close(step(lambda x: 2 * (x - 3) ** 2, tf.constant(7.0)), 3, hint)
        expect_close(step(lambda x: x**4, tf.constant(3.0)), 2, hint)


def check_spread(spread):
    x = numbers(4)
    hint = "The tape cannot see what NumPy does. Look in tf.math for the same reduction."
    with trying(hint):
        expect_close(spread(x), np.std(x.numpy()), hint)
        expect_close(gradient_of(spread, x), gradient_of(tf.math.reduce_std, x), hint)


def check_x_log_x(function):
    x = tf.constant([np.e, 0.0])
    hint = "Use `where` twice: first to give the logarithm a harmless 1 in place of each 0."
    with trying(hint):
        expect_close(function(x), [np.e, 0], hint)
        expect_close(gradient_of(function, x), [2, 0], hint)


def check_round_through(function):
    x = tf.constant([0.3, 1.8])
    hint = "Write it as x plus a correction, and stop the gradient of the correction."
    with trying(hint):
        expect_close(function(x), [0, 2], hint)
        expect_close(gradient_of(function, x), [1, 1], hint)


def check_forward_jacobian(jacobian):
    matrix = numbers(3, 2)
    hint = "Each row of tf.eye is a tangent that gives one column. Stack those along axis 1."
    with trying(hint):
        expect_close(jacobian(lambda x: tf.linalg.matvec(matrix, x), numbers(2)), matrix, hint)


def check_hessian_times(product):
    x, v = tf.constant([1.0, 2.0]), tf.constant([3.0, -1.0])
    hint = "Inside an outer tape, take the gradient and then tf.reduce_sum(gradient * v)."
    with trying(hint):
        expect_close(product(lambda x: x[0] ** 2 * x[1], x, v), [10, 6], hint)


def check_gradient_of_each(function):
    examples, w = numbers(3, 2), numbers(2, seed=1)
    hint = "`gradient` adds the rows of the Jacobian up. You want to keep them apart."
    with trying(hint):
        expect_close(function(lambda w: tf.linalg.matvec(examples, w), w), examples, hint)
