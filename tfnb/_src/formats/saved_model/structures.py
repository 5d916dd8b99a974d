"""The arguments and results of functions, as StructuredValue messages and back."""

from __future__ import annotations

import collections
import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from tfnb._src.base import nest, protos
from tfnb._src.base.dtypes import DType
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core import context
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.tensor import EagerTensor
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.graphdef import tensors
from tfnb._src.ops.indexed_slices import IndexedSlicesSpec
from tfnb._src.values.ragged.tensor import RaggedTensorSpec
from tfnb._src.values.sparse_tensor import SparseTensorSpec
from tfnb._src.values.variable import Variable

MAX_DEFAULT_BYTES = 1 << 20  # of a tensor that is the default of an argument

_Kind = inspect.Parameter
_PLAIN = {bool: "bool_value", int: "int64_value", float: "float64_value", str: "string_value"}
_FullArgSpec = collections.namedtuple("FullArgSpec", inspect.FullArgSpec._fields)  # type: ignore[misc]


@dataclasses.dataclass
class VariableSpec:
    """An argument that is a variable. Those that are one variable have one `alias_id`."""

    shape: TensorShape
    dtype: DType
    trainable: bool = True
    alias_id: int | None = None

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self.trainable, self.alias_id


_SPECS: dict[str, Any] = {
    "INDEXED_SLICES_SPEC": IndexedSlicesSpec,
    "RAGGED_TENSOR_SPEC": RaggedTensorSpec,
    "SPARSE_TENSOR_SPEC": SparseTensorSpec,
    "VARIABLE_SPEC": VariableSpec,
}
_SPEC_NAMES = {cls: name for name, cls in _SPECS.items()}


def specs_of(structure: Any) -> Any:
    """A nest with a spec in place of each tensor, composite and variable."""
    aliases: dict[int, int] = {}

    def spec_of(leaf: Any) -> Any:
        if isinstance(leaf, Variable):
            alias = aliases.setdefault(leaf._handle._serial, len(aliases))
            return VariableSpec(leaf.shape, leaf.dtype, leaf.trainable, alias)
        if isinstance(leaf, nest.CompositeTensor):
            return leaf._type_spec
        return TensorSpec(leaf.shape, leaf.dtype) if hasattr(leaf, "_serial") else leaf

    return nest.map_structure(spec_of, structure)


def encode(value: Any) -> Any:
    """Raises a TypeError for what only Python could hold."""
    return protos.StructuredValue(**_field_of(value))


def _field_of(value: Any) -> dict[str, Any]:
    if value is None:
        return {"none_value": {}}
    if type(value) in _PLAIN:
        return {_PLAIN[type(value)]: value}
    if isinstance(value, TensorShape):
        return {"tensor_shape_value": tensors.shape_proto(value)}
    if isinstance(value, DType):
        return {"tensor_dtype_value": value.as_datatype_enum}
    if isinstance(value, TensorSpec):
        shape, dtype = tensors.shape_proto(value.shape), value.dtype.as_datatype_enum
        return {"tensor_spec_value": {"name": value.name, "shape": shape, "dtype": dtype}}
    if type(value) in _SPEC_NAMES:
        spec = {
            "type_spec_class": _SPEC_NAMES[type(value)],
            "type_state": encode(value._serialize()),
        }
        return {"type_spec_value": spec}
    if isinstance(value, (EagerTensor, np.ndarray)):
        with context.building(None):
            return {"tensor_value": tensors.tensor_proto(convert_to_tensor(value))}
    if nest.is_namedtuple(value):
        pairs = [{"key": key, "value": encode(item)} for key, item in value._asdict().items()]
        return {"named_tuple_value": {"name": type(value).__name__, "values": pairs}}
    if isinstance(value, (list, tuple)):
        kind = "list_value" if isinstance(value, list) else "tuple_value"
        return {kind: {"values": list(map(encode, value))}}
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {"dict_value": {"fields": {key: encode(item) for key, item in value.items()}}}
    raise TypeError(f"a SavedModel cannot describe {value!r:.100}")


def decode(message: Any) -> Any:
    kind = message.WhichOneof("kind")
    held = None if kind in (None, "none_value") else getattr(message, kind)
    match kind:
        case "tensor_shape_value":
            return tensors.shape_from_proto(held)
        case "tensor_dtype_value":
            return tensors.dtype_from_proto(held)  # type: ignore[arg-type]
        case "tensor_spec_value" | "bounded_tensor_spec_value":
            return _tensor_spec(held)
        case "type_spec_value":
            return _type_spec(held)
        case "tensor_value" | "numpy_value":
            if tensors.decoded_size(held) > MAX_DEFAULT_BYTES:
                raise ValueError("a default value is over 1 MiB")
            return tensors.tensor_from_proto(held)
        case "list_value" | "tuple_value" | "dict_value" | "named_tuple_value":
            return _container(kind, held)
    return held


def _container(kind: str, message: Any) -> Any:
    if kind == "dict_value":
        return {key: decode(message.fields[key]) for key in sorted(message.fields)}
    if kind == "named_tuple_value":
        # `namedtuple` refuses any name that is not a plain identifier.
        cls = collections.namedtuple(message.name, [pair.key for pair in message.values])  # type: ignore[misc]
        return cls(*[decode(pair.value) for pair in message.values])
    return (list if kind == "list_value" else tuple)(map(decode, message.values))


def _tensor_spec(message: Any) -> TensorSpec:
    shape, dtype = tensors.shape_from_proto(message.shape), tensors.dtype_from_proto(message.dtype)
    return TensorSpec(shape, dtype, message.name or None)


def _type_spec(message: Any) -> Any:
    name = protos.TypeSpecProto.TypeSpecClass.Name(message.type_spec_class)
    if name not in _SPECS:
        raise ValueError(f"tfnb cannot load a {message.type_spec_class_name or name}")
    return _SPECS[name](*decode(message.type_state))


def encode_signature(signature: inspect.Signature, input_signature: Any = None) -> Any:
    """A Python signature as a FunctionSpec. A default that cannot be written becomes None."""

    def of_kind(*kinds: Any) -> list[inspect.Parameter]:
        return [each for each in signature.parameters.values() if each.kind in kinds]

    def defaults(parameters: list[inspect.Parameter]) -> dict[str, Any]:
        given = [each for each in parameters if each.default is not each.empty]
        return {each.name: each.default if can_encode(each.default) else None for each in given}

    positional = of_kind(_Kind.POSITIONAL_ONLY, _Kind.POSITIONAL_OR_KEYWORD)
    described = _FullArgSpec(  # type: ignore[call-arg]
        args=[each.name for each in positional],
        varargs=next((each.name for each in of_kind(_Kind.VAR_POSITIONAL)), None),
        varkw=next((each.name for each in of_kind(_Kind.VAR_KEYWORD)), None),
        defaults=tuple(defaults(positional).values()) or None,
        kwonlyargs=[each.name for each in of_kind(_Kind.KEYWORD_ONLY)],
        kwonlydefaults=defaults(of_kind(_Kind.KEYWORD_ONLY)) or None,
        annotations={},
    )
    return protos.FunctionSpec(
        fullargspec=encode(described), input_signature=encode(input_signature)
    )


def can_encode(value: Any) -> bool:
    try:
        encode(value)
    except (TypeError, ValueError):
        return False
    return True


def decode_signature(message: Any) -> inspect.Signature:
    described = decode(message.fullargspec)
    if described is None:
        return inspect.signature(lambda *args, **kwargs: None)
    names = described.args[message.is_method :]
    defaults = dict(zip(reversed(names), reversed(described.defaults or ()), strict=False))
    defaults.update(described.kwonlydefaults or {})
    kinds = [
        *[(name, _Kind.POSITIONAL_OR_KEYWORD) for name in names],
        (described.varargs, _Kind.VAR_POSITIONAL),
        *[(name, _Kind.KEYWORD_ONLY) for name in described.kwonlyargs or ()],
        (described.varkw, _Kind.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [_Kind(name, kind, default=defaults.get(name, _Kind.empty)) for name, kind in kinds if name]
    )
