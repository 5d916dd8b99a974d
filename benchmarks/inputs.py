"""The fixed arrays that every runtime starts from."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

LEARNING_RATE = 0.01
Floats = NDArray[np.float32]


def normal(*shape: int, seed: int = 0) -> Floats:
    # Unlike a Generator's, RandomState's numbers are the same in every release of NumPy.
    return np.random.RandomState(seed).standard_normal(shape).astype(np.float32)


def batch(size: int, *example_shape: int) -> tuple[Floats, NDArray[np.int64]]:
    """Examples, and a label from 0 to 9 for each."""
    return normal(size, *example_shape), np.arange(size, dtype=np.int64) % 10


def layers(*kernel_shapes: tuple[int, ...]) -> list[Floats]:
    """A kernel and then a bias for each layer. Kernels have their outputs last."""
    weights = []
    for seed, shape in enumerate(kernel_shapes, start=1):
        weights.append(normal(*shape, seed=seed) / np.float32(math.prod(shape[:-1]) ** 0.5))
        weights.append(np.zeros(shape[-1], np.float32))
    return weights


def mlp_weights() -> list[Floats]:
    return layers((784, 128), (128, 10))


def cnn_weights() -> list[Floats]:
    return layers((3, 3, 1, 16), (3, 3, 16, 32), (7 * 7 * 32, 10))


def transformer_weights() -> list[Floats]:
    return layers((64, 192), (64, 64), (64, 256), (256, 64), (64, 10))


def rnn_weights() -> list[Floats]:
    return layers((16, 64), (64, 64), (64, 10))


def wide_weights() -> list[Floats]:
    return layers((16, 1024), *[(1024, 1024)] * 3, (1024, 10))
