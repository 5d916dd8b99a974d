"""Lessons 10 and 11."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

from .judging import expect, expect_close, trying


def _items(dataset):
    return [np.asarray(element).tolist() for element in dataset.take(1000).as_numpy_iterator()]


def check_two_epochs(two_epochs):
    hint = "Shuffle single examples, and do it before `repeat`."
    with trying(hint):
        batches = _items(two_epochs(tf.data.Dataset.range(100)))
    expect(np.shape(batches) == (50, 4), "100 examples should give 50 batches of 4.")
    for epoch in batches[:25], batches[25:]:
        count = len(np.unique(epoch))
        expect(count == 100, f"An epoch has only {count} of the 100 examples. {hint}")
    count = len({frozenset(batch) for batch in batches})
    expect(count > 25, f"The second epoch has the same batches as the first. {hint}")


def check_decode_once(decode_once):
    hint = "`cache` replays all that comes before it. Which of the two should that be?"
    decoded = []

    def note(x):
        decoded.append(x)
        return np.float32(100 * x)

    def decode(x):
        return tf.numpy_function(note, [x], tf.float32)

    with trying(hint):
        dataset = decode_once(tf.data.Dataset.range(5), decode, lambda x: x + tf.random.uniform([]))
        first, second = _items(dataset), _items(dataset)
        expect_close(np.sort(first) // 100, range(5), "Decode first, and then augment.")
    expect(len(decoded) == 5, f"Two epochs of 5 examples decoded {len(decoded)}. {hint}")
    expect(sorted(first) != sorted(second), f"Both epochs were augmented alike. {hint}")


def check_take_turns(take_turns):
    hint = "`interleave` keeps `cycle_length` datasets open, and takes from each in turn."
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in "abcde"]
        for path in paths:
            path.write_text(f"{path.name}1\n{path.name}2\n")
        with trying(hint):
            found = b" ".join(take_turns(list(map(str, paths))).as_numpy_iterator()).decode()
    expect(found == "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2", f"Five files gave {found}. {hint}")


def _layer(value):
    return tf.train.Checkpoint(w=tf.Variable([value, 2 * value]))


def _saved_net(folder, value):
    net = tf.train.Checkpoint(hidden=_layer(value), head=_layer(-value))
    return tf.train.Checkpoint(model=net).write(f"{folder}/net-{value}")


def check_restore_hidden(restore_hidden):
    hint = "The route is model/hidden/w, so it takes one Checkpoint inside another."
    layer = _layer(0.0)
    with tempfile.TemporaryDirectory() as folder, trying(hint):
        restore_hidden(layer, _saved_net(folder, 1.0))
    expect(layer.w.numpy().any(), f"Nothing was restored. {hint}")
    expect_close(layer.w, [1, 2], hint)


def check_mean_of_saved(mean_of_saved):
    hint = "Print `tf.train.list_variables(paths[0])`. Every variable's key has the same ending."
    with tempfile.TemporaryDirectory() as folder, trying(hint):
        paths = [_saved_net(folder, value) for value in (1.0, 2.0, 6.0)]
        expect_close(mean_of_saved(paths, "model/head/w"), [-3, -6], hint)


def check_detector(cls):
    hint = "Only traces are saved, and there are none. Give it an input_signature with None."
    with tempfile.TemporaryDirectory() as folder, trying(hint):
        tf.saved_model.save(cls(), folder)
        loaded = tf.saved_model.load(folder)
        expect_close(loaded(tf.constant([0.2, 0.7])), [False, True], hint)
        expect_close(loaded(tf.constant([0.9, 0.2, 0.7])), [True, False, True], hint)
    hint = "A Python number is frozen into the graph. Make the threshold a variable."
    with trying(hint):
        loaded.threshold.assign(0.8)
        expect_close(loaded(tf.constant([0.9, 0.7])), [True, False], hint)
