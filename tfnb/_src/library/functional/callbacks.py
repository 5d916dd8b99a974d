"""Running plain Python from inside a graph."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tfnb._src.base import dtypes, nest
from tfnb._src.control import python_calls
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.type_spec import TensorSpec, TypeSpec, type_spec_from_value


def py_function(
    func: Callable[..., Any] | None = None,
    inp: Any = None,
    Tout: Any = None,
    name: str | None = None,
) -> Any:
    """Calls `func` on the eager values of `inp`, even from a graph. Gradients reach `inp`.

    `Tout` is the dtype or spec of the result, or a list of them. In a trace, the shapes of the
    results are unknown. Given only `Tout`, this is a decorator.

    >>> @tf.py_function(Tout=tf.float32)
    ... def noisy_square(x):
    ...     print("squaring", x.numpy())
    ...     return x * x
    >>> float(tf.function(noisy_square)(3.0))
    squaring 3.0
    9.0
    """
    _check_arguments("py_function", func, inp, Tout)
    if func is None:
        return _decorator(py_function, Tout=Tout, name=name)
    is_list = isinstance(Tout, (list, tuple))
    specs = [
        t if isinstance(t, TypeSpec) else TensorSpec(None, t) for t in (Tout if is_list else [Tout])
    ]
    types = [spec.dtype for spec in nest.flatten(specs, expand_composites=True)]
    arguments = [x if isinstance(x, nest.CompositeTensor) else convert_to_tensor(x) for x in inp]
    argument_specs = [type_spec_from_value(x) for x in arguments]

    def on_tensors(*tensors: Any) -> list[Any]:
        returned = func(*nest.refill(argument_specs, iter(tensors), expand_composites=True))
        if not isinstance(returned, (list, tuple)):
            returned = [] if returned is None else [returned]
        results = list(returned[: len(specs)])
        python_calls.check_count(results, specs)
        converted = [_as_spec(y, spec) for y, spec in zip(results, specs, strict=True)]
        return nest.flatten(converted, expand_composites=True)

    on_tensors.__name__ = getattr(func, "__name__", "function")
    inputs = nest.flatten(arguments, expand_composites=True)
    outputs = python_calls.call_python(python_calls.Callback(on_tensors), inputs, types, name)
    if not types and not executing_eagerly():
        return outputs  # the node, for a control dependency
    results = nest.refill(specs, iter(outputs), expand_composites=True)
    return results if is_list else results[0]


def _as_spec(result: Any, spec: Any) -> Any:
    if isinstance(spec, TensorSpec):
        return convert_to_tensor(result, spec.dtype)
    if not spec.is_compatible_with(result):
        raise ValueError(f"The function returned {result!r}, but `Tout` asks for {spec!r}.")
    return result


def numpy_function(
    func: Callable[..., Any] | None = None,
    inp: Any = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Calls `func` on the values of `inp` as NumPy arrays, even from a graph. It has no gradient.

    In a graph the results must have exactly the dtypes in `Tout`, and a call that is not
    `stateful` is skipped if nothing uses them. Given only `Tout`, this is a decorator.

    >>> median = tf.function(lambda x: tf.numpy_function(np.median, [x], tf.float32))
    >>> float(median(tf.constant([1.0, 9.0, 2.0])))
    2.0
    """
    _check_arguments("numpy_function", func, inp, Tout)
    if func is None:
        return _decorator(numpy_function, Tout=Tout, stateful=stateful, name=name)
    if executing_eagerly():
        returned = func(*[np.array(x) for x in inp])
        results = [None if y is None else convert_to_tensor(y) for y in nest.flatten(returned)]
        return results[0] if len(results) == 1 else results
    is_list = isinstance(Tout, (list, tuple))
    types = [dtypes.as_dtype(t) for t in (Tout if is_list else [Tout])]
    definition = python_calls.PyFunc if stateful else python_calls.PyFuncStateless
    outputs = definition(list(inp), token=func, Tout=types, name=name)
    return outputs if is_list else outputs[0]


def _check_arguments(caller: str, func: Any, inp: Any, Tout: Any) -> None:
    if Tout is None:
        raise TypeError(f"tf.{caller} needs `Tout`, the dtypes of the results. Give it by name.")
    if (func is None) != (inp is None):
        raise TypeError(f"tf.{caller} needs both `func` and `inp`, or as a decorator, neither.")
    if func is not None and not callable(func):
        raise ValueError(f"`func` must be a function, not {func!r}.")


def _decorator(caller: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    def decorate(func: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(func)
        def wrapper(*args: Any) -> Any:
            return caller(func, args, **options)

        return wrapper

    return decorate
