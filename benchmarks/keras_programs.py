"""An epoch of Keras's `fit`, as ordinary TensorFlow code. Each call returns its loss.

Usage: python -m benchmarks.keras_programs RUNTIME PROGRAM, which runs one from a cold start.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import inputs
from tools.runtimes import load_tensorflow


def _epoch(hidden: Callable[[Any], list[Any]], x: Any) -> Callable[[], float]:
    keras = importlib.import_module("tensorflow").keras
    keras.utils.set_random_seed(0)
    model = keras.Sequential([*hidden(keras.layers), keras.layers.Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    labels = np.arange(len(x)) % 10
    return lambda: model.fit(x, labels, batch_size=32, verbose=0).history["loss"][0]


def mlp() -> Callable[[], float]:
    return _epoch(lambda layers: [layers.Dense(128, "relu")], inputs.normal(4096, 784))


def cnn() -> Callable[[], float]:
    def hidden(layers: Any) -> list[Any]:
        stages = [[layers.Conv2D(n, 3, activation="relu"), layers.MaxPooling2D()] for n in (16, 32)]
        return [*stages[0], *stages[1], layers.Flatten()]

    return _epoch(hidden, inputs.normal(1024, 28, 28, 1))


def lstm() -> Callable[[], float]:
    words = np.random.RandomState(0).randint(1000, size=(1024, 40))
    return _epoch(lambda layers: [layers.Embedding(1000, 32), layers.LSTM(64)], words)


def first_result() -> Callable[[], float]:
    tf = importlib.import_module("tensorflow")
    return lambda: float(tf.reduce_sum(tf.ones([4, 4]) @ tf.ones([4, 4])))


if __name__ == "__main__":
    load_tensorflow(sys.argv[1])
    print(globals()[sys.argv[2]]()())
