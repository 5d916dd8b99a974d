"""Teaching ordinary functions an extension type.

A version is tried when the ordinary function has refused its arguments.
"""

import typing
from collections.abc import Callable, Iterator
from typing import Any

from tfnb._src.base.nest import CompositeTensor
from tfnb._src.library.ragged.overloads import BINARY, UNARY, leading

Function = Callable[..., Any]

_elementwise: dict[tuple[Any, ...], Function] = {}
_taught: list[Any] = []


def _composites_in(annotation: Any) -> Iterator[type]:
    if isinstance(annotation, type) and issubclass(annotation, CompositeTensor):
        yield annotation
    for part in typing.get_args(annotation):
        yield from _composites_in(part)


def dispatch_for_api(api: Any, *signatures: dict[str, Any]) -> Callable[[Function], Function]:
    """Makes a function the version of `api` for the extension types that its annotations name.

    >>> class Money(tf.experimental.ExtensionType):
    ...     cents: tf.Tensor
    >>> @tf.experimental.dispatch_for_api(tf.size)
    ... def size_of_money(input: Money, out_type=None, name=None):
    ...     return tf.size(input.cents)
    >>> int(tf.size(Money([150, 99])))
    2
    """
    if not hasattr(api, "overloads"):
        raise ValueError(f"{api!r} does not support dispatch.")

    def register(version: Function) -> Function:
        hints = signatures or [typing.get_type_hints(version)]
        annotations = [hint for each in hints for name, hint in each.items() if name != "return"]
        classes = [cls for annotation in annotations for cls in _composites_in(annotation)]
        if not classes:
            raise ValueError("Name an extension type, in an annotation or in a signature.")
        api.overloads.update(dict.fromkeys(classes, version))
        _taught.append(api)
        return version

    return register


def _for_elementwise(*types: Any) -> Callable[[Function], Function]:
    def register(handler: Function) -> Function:
        if types in _elementwise:
            raise ValueError(f"{types} already has the handler {_elementwise[types]!r}.")
        _elementwise[types] = handler
        return handler

    return register


def dispatch_for_unary_elementwise_apis(x_type: Any) -> Callable[[Function], Function]:
    """Makes `handler(function, x)` the version of tf.abs, tf.sin and all their like."""
    return _for_elementwise(x_type)


def dispatch_for_binary_elementwise_apis(
    x_type: Any, y_type: Any
) -> Callable[[Function], Function]:
    """Makes `handler(function, x, y)` the version of tf.add, tf.maximum and all their like."""
    return _for_elementwise(x_type, y_type)


def unregister_dispatch_for(dispatch_target: Function) -> None:
    """Undoes the registration of a version or a handler."""
    tables = [_elementwise, *(api.overloads for api in dict.fromkeys(_taught))]
    found = [(t, key) for t in tables for key, version in t.items() if version is dispatch_target]
    if not found:
        raise ValueError(f"{dispatch_target!r} is not registered for dispatch.")
    for table, key in found:
        del table[key]


def _handled(count: int) -> Function:
    def version(function: Function, *args: Any, **kwargs: Any) -> Any:
        operands, call = leading(function, count, args, kwargs)
        for types, handler in _elementwise.items():
            if len(types) == count and all(map(isinstance, operands, types)):
                return handler(call, *operands)
        names = " and ".join(type(x).__name__ for x in operands)
        raise ValueError(f"{function.__name__} has no version for {names}.")

    return version


OVERLOADS = dict.fromkeys(UNARY.split(), _handled(1)) | dict.fromkeys(BINARY.split(), _handled(2))
