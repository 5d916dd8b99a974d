"""Holding a gradient against finite differences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfnb._src.autodiff.tape import GradientTape
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import Operand

# A power of two, so that adding it to a number of ordinary size rounds nothing off.
_DEFAULT_STEP = 2.0**-10

Jacobians = tuple[np.ndarray, ...]


def compute_gradient(
    f: Callable[..., Any], x: Sequence[Any], delta: float | None = None
) -> tuple[Jacobians, Jacobians]:
    """The Jacobians of `f(*x)` by each argument: from its gradient, and from finite differences.

    Each has a row for each element of the result and a column for each of the argument. A complex
    element counts as two, its real part and then its imaginary part.

    >>> (exact,), (estimate,) = tf.test.compute_gradient(lambda x: x * x, [np.array([1.0, 3.0])])
    >>> exact
    array([[2., 0.],
           [0., 6.]])
    >>> np.allclose(exact, estimate)
    True
    """
    if not isinstance(x, (list, tuple)):
        raise ValueError(f"`x` must be a list or a tuple of arguments, not a {type(x).__name__}.")
    arrays = [np.array(convert_to_tensor(each)) for each in x]
    inputs = [convert_to_tensor(array) for array in arrays]
    for index, tensor in enumerate(inputs):
        if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
            raise AssertionError(f"Argument {index} is {tensor.dtype.name}, which has no gradient.")
    exact = _from_gradients(f, inputs)
    step = _DEFAULT_STEP if delta is None else delta
    estimates = [_from_differences(f, arrays, i, step, like) for i, like in enumerate(exact)]
    return exact, tuple(estimates)


def _real_parts(array: Any) -> np.ndarray:
    """A flat view of an array, with two numbers for each complex one."""
    flat = np.asarray(array).reshape(-1)
    return flat.view(flat.real.dtype)


def _from_gradients(f: Callable[..., Any], inputs: list[Any]) -> Jacobians:
    with GradientTape(persistent=True) as tape:
        tape.watch(inputs)
        y = f(*inputs)
        if not isinstance(y, Operand):
            raise AttributeError(f"`f` must return one tensor, not a {type(y).__name__}.")
        y = convert_to_tensor(y)
    count = _real_parts(y).size
    jacobians = tuple(np.zeros((count, x.size), x.dtype) for x in map(_real_parts, inputs))
    for row in range(count):
        seed = np.zeros(y.shape, y.dtype.as_numpy_dtype)
        _real_parts(seed)[row] = 1
        for jacobian, x, g in zip(
            jacobians, inputs, tape.gradient(y, inputs, seed, "zero"), strict=True
        ):
            if g.shape != x.shape:
                raise ValueError(
                    f"An argument of shape {x.shape} got a gradient of shape {g.shape}."
                )
            jacobian[row] = _real_parts(convert_to_tensor(g))
    return jacobians


def _from_differences(
    f: Callable[..., Any], arrays: list[np.ndarray], index: int, step: float, like: np.ndarray
) -> np.ndarray:
    numbers, jacobian = _real_parts(arrays[index]), np.zeros_like(like)
    for column, number in enumerate(numbers.copy()):
        ends = []
        for shift in (step, -step):
            numbers[column] = number + shift
            ends.append(_real_parts(f(*map(convert_to_tensor, arrays))))
        numbers[column] = number
        jacobian[:, column] = (ends[0] - ends[1]) / (2 * step)
    return jacobian
