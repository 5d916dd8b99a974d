"""Lessons 1 and 2."""

import numpy as np
import tensorflow as tf

from .judging import expect, expect_close, numbers, trying


def check_brighten(brighten):
    hint = "uint8 wraps round at 256. Add in a wider dtype, limit the sum, and cast it back."
    with trying(hint):
        result = brighten(tf.constant([0, 155, 200], tf.uint8))
        expect_close(result, [100, 255, 255], hint)
        expect(result.dtype == tf.uint8, "The numbers are right. Now cast them back to uint8.")


def check_center_rows(center_rows):
    hint = "Shapes line up from the right, so the means must have the shape [rows, 1]."
    for x in (numbers(3, 3), numbers(2, 5)):
        with trying(hint):
            expect_close(center_rows(x), x - np.mean(x, axis=1)[:, None], hint)


def check_distances(distances):
    a, b = numbers(4, 2), numbers(3, 2, seed=1)
    hint = "Give `a` the shape [n, 1, d]. Against [m, d], the difference is then [n, m, d]."
    with trying(hint):
        wanted = [[np.linalg.norm(p - q) for q in b.numpy()] for p in a.numpy()]
        expect_close(distances(a, b), wanted, hint)


def check_swap(swap):
    a, b = tf.Variable(1.0), tf.Variable(2.0)
    hint = "Another name for a variable sees every assignment. Keep its value: read it."
    with trying(hint):
        swap(a, b)
    expect_close([a.numpy(), b.numpy()], [2, 1], hint)


def check_running_mean(cls):
    hint = "`self.total = ...` puts a tensor in the variable's place. Use assign_add."
    with trying(hint):
        mean = cls()
        results = [float(mean(value)) for value in (2.0, 4.0, 9.0)]
    expect_close(results, [2, 3, 5], hint)
    expect(mean.variables, f"After three calls it has no variables left. {hint}")
    expect(not mean.trainable_variables, "Nearly. Make the variables with trainable=False.")


def check_follow(follow):
    follower, leader = tf.Module(), tf.Module()
    follower.w, leader.w = tf.Variable([0.0, 4.0]), tf.Variable([8.0, 0.0])
    hint = "`ours = ...` only moves a local name. Assign to the variable."
    with trying(hint):
        follow(follower, leader, 0.25)
    expect_close(follower.w, [2, 3], hint)
    expect_close(leader.w, [8, 0], "The leader must stay as it is.")
