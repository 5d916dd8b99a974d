"""The values of attributes, as AttrValue messages and back.

An attribute's kind is spelled as in an OpDef: "int", "list(type)" and so on.
"""

from __future__ import annotations

import functools
import inspect
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import TensorShape, as_shape
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.tensor import EagerTensor
from tfnb._src.graphdef import tensors

_KIND_OF_CLASS: dict[Any, str] = {
    int: "int",
    bool: "bool",
    float: "float",
    str: "string",
    bytes: "string",
    DType: "type",
    TensorShape: "shape",
    EagerTensor: "tensor",
}


def _as_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


# For each kind: its field, what goes into the field, and what comes out of it.
_CODECS: dict[str, tuple[str, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "int": ("i", int, int),
    "bool": ("b", bool, bool),
    "float": ("f", float, float),
    "string": ("s", _as_bytes, lambda raw: raw.decode(errors="surrogateescape")),
    "type": ("type", lambda t: dtypes.as_dtype(t).as_datatype_enum, tensors.dtype_from_proto),
    "shape": ("shape", lambda s: tensors.shape_proto(as_shape(s)), tensors.shape_from_proto),
    "tensor": ("tensor", tensors.tensor_proto, tensors.tensor_from_proto),
    "func": ("func", lambda name: {"name": name}, lambda message: message.name),
}


@functools.cache
def kinds_of(op: OpDef) -> dict[str, str]:
    """The kind of each attribute of an op. Those that hold Python objects have none."""
    signature, kinds = op.signature, {}
    if signature.attribute_readers:
        parameters = inspect.signature(op.kernel, eval_str=True).parameters
        for name in signature.attribute_readers:
            if (kind := kind_of(parameters[name].annotation)) and not name.startswith("_"):
                kinds[name] = kind
    for name in signature.function_attrs:
        kinds[name] = "list(func)" if name == "branches" else "func"
    for argument in signature.inputs + signature.outputs:
        if argument.type_attr:
            kinds[argument.type_attr] = "list(type)" if argument.is_mixed else "type"
    if any(argument.is_list and not argument.is_mixed for argument in signature.inputs):
        kinds["N"] = "int"
    return kinds


def kind_of(annotation: Any) -> str | None:
    origin, parameters = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is None:
        return _KIND_OF_CLASS.get(annotation)
    inner = kind_of(parameters[0])
    return inner if origin in (types.UnionType, typing.Union) else inner and f"list({inner})"


def _item_kind(kind: str) -> str:
    return kind.removeprefix("list(").removesuffix(")")


def write(target: Any, kind: str, value: Any) -> None:
    """Fills an AttrValue. A function is given by its name."""
    field, encode, _ = _CODECS[_item_kind(kind)]
    if kind not in _CODECS:
        target.list.CopyFrom(type(target.list)(**{field: list(map(encode, value))}))
    elif kind == "func":
        target.func.name = value
    elif kind in ("shape", "tensor"):
        getattr(target, field).CopyFrom(encode(value))
    else:
        setattr(target, field, encode(value))


def read(message: Any, kind: str) -> Any:
    """The value of an AttrValue, which must be of this kind."""
    field, _, decode = _CODECS[_item_kind(kind)]
    held = message.WhichOneof("value")
    if kind in _CODECS and held == field:
        return decode(getattr(message, field))
    is_list = kind not in _CODECS and held in ("list", None)
    if is_list and all(each.name == field for each, _ in message.list.ListFields()):
        return tuple(map(decode, getattr(message.list, field)))
    raise ValueError(f"It must be of the kind {kind}, but its field is {held!r}")


def is_blank(message: Any) -> bool:
    """Whether an AttrValue is zero, false or empty."""
    held = message.WhichOneof("value")
    return not (held and (message.list.ListFields() if held == "list" else getattr(message, held)))


def read_named(attr: Mapping[str, Any], name: str, kind: str, default: Any = None) -> Any:
    """The value of one of a node's attributes. With no default, the node must have it."""
    if name not in attr:
        if default is None:
            raise ValueError(f"It needs the attribute {name!r}")
        return default
    try:
        return read(attr[name], kind)
    except ValueError as error:
        raise ValueError(f"The attribute {name!r} is bad. {error}") from None


def can_write(op: OpDef) -> bool:
    """Whether a NodeDef can hold every attribute that the op requires."""
    kinds, signature = kinds_of(op), op.signature
    return all(each in kinds or each in signature.defaults for each in signature.attribute_readers)
