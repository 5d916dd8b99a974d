"""Objects that make a variable's first value, given its shape and dtype."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.core.tensor import Tensor
from tfnb._src.library.arrays.creation import constant, ones, zeros
from tfnb._src.library.random import sampling, stateless
from tfnb._src.library.random.arguments import dtype_among


class Initializer:
    """Call it with a shape and a dtype. Its settings are its attributes."""

    _dtypes = dtypes.NUMERIC | {dtypes.bool_}

    def __call__(self, shape: Any, dtype: Any = dtypes.float32, **kwargs: Any) -> Tensor:
        """The first value, or with `partition_shape` that of one shard of a variable."""
        _check_keywords(kwargs)
        return self._make(kwargs.get("partition_shape", shape), dtype_among(dtype, self._dtypes))

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{name: value for name, value in config.items() if name != "dtype"})


def _check_keywords(kwargs: dict[str, Any]) -> None:
    if unknown := kwargs.keys() - {"partition_shape", "partition_offset"}:
        raise TypeError(f"An initializer has no argument named {', '.join(sorted(unknown))}.")


class zeros_initializer(Initializer):
    """Makes zeros.

    >>> tf.zeros_initializer()([2]).numpy()
    array([0., 0.], dtype=float32)
    """

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return zeros(shape, dtype)


class ones_initializer(Initializer):
    """Makes ones.

    >>> tf.ones_initializer()([2], tf.int32).numpy()
    array([1, 1], dtype=int32)
    """

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return ones(shape, dtype)


class constant_initializer(Initializer):
    """Fills a shape with one value, or with as many as it holds.

    >>> tf.constant_initializer(0.5)([2]).numpy()
    array([0.5, 0.5], dtype=float32)
    """

    def __init__(self, value: Any = 0, support_partition: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, (list, tuple, np.ndarray))):
            raise TypeError(f"`value` must be a number, list or array, not {type(value).__name__}.")
        self.value = value
        self.support_partition = support_partition

    def __call__(self, shape: Any, dtype: Any = None, **kwargs: Any) -> Tensor:
        _check_keywords(kwargs)
        if kwargs and not self.support_partition:
            raise ValueError(f"{', '.join(kwargs)} can be given only with `support_partition`.")
        return constant(self.value, dtype, shape)

    def get_config(self) -> dict[str, Any]:
        return {"value": self.value}


class random_normal_initializer(Initializer):
    """Draws from a normal distribution. With a seed, every call gives the same numbers.

    >>> tf.random_normal_initializer(stddev=1.0, seed=3)([2]).numpy().round(3)
    array([-0.672,  1.676], dtype=float32)
    """

    _dtypes = dtypes.FLOATING

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self.mean = mean
        self.stddev = stddev
        self.seed = seed

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        if self.seed is None:
            return sampling.normal(shape, self.mean, self.stddev, dtype)
        return stateless.stateless_normal(shape, [self.seed, 0], self.mean, self.stddev, dtype)


class random_uniform_initializer(Initializer):
    """Draws evenly from [minval, maxval). With a seed, every call gives the same numbers.

    >>> tf.random_uniform_initializer(7, 8)([2], tf.int32).numpy()
    array([7, 7], dtype=int32)
    """

    _dtypes = dtypes.REAL

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        self.minval = minval
        self.maxval = maxval
        self.seed = seed

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        if self.seed is None:
            return sampling.uniform(shape, self.minval, self.maxval, dtype)
        return stateless.stateless_uniform(shape, [self.seed, 0], self.minval, self.maxval, dtype)
