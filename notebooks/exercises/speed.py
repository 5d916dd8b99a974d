"""Lesson 12."""

import numpy as np
import tensorflow as tf

from .judging import expect, expect_close, numbers, trying


def _profile(answer, arguments, wanted, hint):
    from tfnb import notebook  # here, so that TensorFlow can run the other checks

    with trying(hint), notebook.record() as report:
        result = answer(*arguments)
    expect_close(result, wanted, hint)
    return report.run_metadata


def check_pick(pick):
    hint = "Look up `batch_dims` of tf.gather, or multiply by tf.one_hot and sum."
    counts = []
    for rows in (4, 40):
        scores, labels = numbers(rows, 3), np.arange(rows) % 3
        wanted = scores.numpy()[np.arange(rows), labels]
        counts.append(_profile(pick, (scores, tf.constant(labels)), wanted, hint).op_count)
    expect(counts[1] <= counts[0], "4 rows took {} ops, and 40 took {}. ".format(*counts) + hint)


def check_thin_product(product):
    hint = "`@` works from left to right, but a product of matrices may be bracketed either way."
    a, b, v = (tf.round(numbers(300, width, seed=seed)) for seed, width in enumerate([4, 4, 1]))
    run = _profile(product, (a, b, v), a.numpy() @ b.numpy().T @ v.numpy(), hint)
    made = sum(total.output_bytes for total in run.by_type)
    expect(made < 300 * 300, f"For n = 300 its ops made {made:,} bytes. {hint}")


def check_pad_to_bucket(pad):
    hint = "Round the length up to a power of two."
    lengths = set()
    for size in range(1, 65):
        with trying(hint):
            padded = np.asarray(pad(tf.range(size) + 1))
        expect(len(padded) < 2 * size, f"A vector of {size} became one of {len(padded)}. {hint}")
        wanted = [*range(1, size + 1), *[0] * (len(padded) - size)]
        expect_close(padded, wanted, "Keep the tokens, and put zeros after them.")
        lengths.add(len(padded))
    expect(len(lengths) <= 7, f"There are {len(lengths)} different lengths. {hint}")
