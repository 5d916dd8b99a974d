"""The function library: every function that can be called by name.

It has the FunctionDefs that were added to it, and the traces of tf.function that are still alive.
A trace becomes a message only when someone asks for one.
"""

from __future__ import annotations

import dataclasses
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import errors, protos
from tfnb._src.control import calls
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.op_def import registry
from tfnb._src.core.tensor import Tensor
from tfnb._src.execution import function_table
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.graphdef import exporting, op_defs
from tfnb._src.graphdef.functions import Functions
from tfnb._src.graphdef.reading import require_message


@dataclasses.dataclass
class _Written:
    """A function's message, and the function if it was made from that."""

    message: Any
    function: GraphFunction | None = None


_lock = threading.RLock()
_added: dict[str, _Written] = {}
# What the FunctionDef of a trace calls, as it was written for that. The trace keeps these alive.
_callees: weakref.WeakValueDictionary[str, _Written] = weakref.WeakValueDictionary()
_notifiers: dict[str, list[weakref.finalize[Any, Any]]] = {}


def add_function_def(function_def: Any) -> None:
    """Adds a function, which may call those that are in the library already.

    >>> double = tf.function(lambda x: x * 2).get_concrete_function(tf.TensorSpec([]))
    >>> message = double.function_def
    >>> message.signature.name = "Double"
    >>> tf.runtime.add_function_def(message)
    >>> float(tf.runtime.call_function("Double", [4.0])[0])
    8.0
    >>> tf.runtime.remove_function("Double")
    """
    require_message(function_def, "FunctionDef", "function_def")
    message = protos.FunctionDef.FromString(function_def.SerializeToString())
    name = message.signature.name
    with _lock:
        if name in registry or has_function(name):
            taken_by = "an op" if name in registry else "a function in the library"
            raise errors.invalid_argument(f"Cannot add {name!r}: that is the name of {taken_by}.")
        try:
            functions = Functions([message], find)
            functions.prepare([], [name])
        except ValueError as error:
            raise errors.invalid_argument(str(error)) from None
        _added[name] = _Written(message, functions[name])


def has_function(name: str | bytes) -> bool:
    """Whether the library has a function of this name."""
    name = _text(name)
    return name in _added or name in function_table.by_name or name in _callees


def list_function_names() -> list[str]:
    """The names of all the functions in the library, sorted."""
    with _lock:
        return sorted({*_added, *function_table.by_name, *_callees})


def get_function_def(name: str | bytes) -> Any:
    """A copy of the FunctionDef of a function in the library."""
    name = _text(name)
    written = _added.get(name) or _callees.get(name)
    if written is None:
        return function_def(_required(name))
    return protos.FunctionDef.FromString(written.message.SerializeToString())


def get_op_def(name: str | bytes) -> Any:
    """The OpDef of a primitive op, or of a function in the library."""
    name = _text(name)
    return op_defs.op_def(registry[name]) if name in registry else get_function_def(name).signature


def call_function(name: str | bytes, inputs: Sequence[Any]) -> list[Tensor]:
    """Calls a function of the library as one op. A variable is passed as its `handle`."""
    name = _text(name)
    function = _required(name)
    if len(inputs) != len(function.inputs):
        raise errors.invalid_argument(
            f"{name} takes {len(function.inputs)} inputs, not {len(inputs)}."
        )
    tensors = []
    for index, (value, x) in enumerate(zip(inputs, function.inputs, strict=True)):
        tensor = convert_to_tensor(value, dtype_hint=x._dtype)
        if tensor._dtype is not x._dtype or not tensor.shape.is_compatible_with(x.shape):
            raise errors.invalid_argument(
                f"Input {index} of {name} must be {x._dtype.name} of shape {x.shape}, not "
                f"{tensor._dtype.name} of shape {tensor.shape}."
            )
        tensors.append(tensor)
    return list(calls.call(function, tensors))


def remove_function(name: str | bytes) -> None:
    """Takes a function out of the library. Graphs that call it already go on working."""
    name = _text(name)
    with _lock:
        if not has_function(name):
            raise errors.invalid_argument(f"Cannot remove {name!r}: it is not in the library.")
        # Holding the function keeps the collector from calling its notifiers under the lock.
        removed = [table.pop(name, None) for table in (_added, function_table.by_name, _callees)]
        notifiers = _notifiers.pop(name, [])
    for notifier in notifiers:
        notifier()
    del removed


def add_remove_function_notifier(name: str | bytes, notifier: Callable[[], object]) -> None:
    """Has `notifier` called once, when the function is removed or its trace is collected."""
    name = _text(name)

    def notify() -> None:
        _notifiers.pop(name, None)
        notifier()

    with _lock:
        owner = _added.get(name) or function_table.by_name.get(name) or _callees.get(name)
        if owner is None:
            raise _not_found(name)
        finalizer = weakref.finalize(owner, notify)
        finalizer.atexit = False
        _notifiers.setdefault(name, []).append(finalizer)


def function_def(function: GraphFunction) -> Any:
    """A function as a message. Those that it calls can then be found in the library."""
    message, *callees = exporting.function_defs(function).function
    kept = function.derived.setdefault("written callees", {})
    with _lock:
        for callee in callees:
            name = callee.signature.name
            kept[name] = _callees.setdefault(name, _Written(callee))
    return message


def find(name: str) -> Any:
    """The function of this name, or its FunctionDef if that is all there is, or else None."""
    written = _added.get(name) or _callees.get(name)
    if written is None:
        return function_table.by_name.get(name)
    return written.function or written.message


def _required(name: str) -> GraphFunction:
    found = function_table.by_name.get(name) or find(name)
    if found is None:
        raise _not_found(name)
    if isinstance(found, GraphFunction):
        return found
    functions = Functions([], find)
    functions.prepare([], [name])
    return functions[name]


def _not_found(name: str) -> errors.NotFoundError:
    return errors.NotFoundError(None, None, f"The library has no function named {name!r}.")


def _text(name: str | bytes) -> str:
    return name.decode() if isinstance(name, bytes) else name
