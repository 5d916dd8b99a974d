"""Fits the arguments of a call to an op's signature, and checks their dtypes.

torch would promote mixed dtypes without a word. TensorFlow refuses them, and so does this.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tfnb._src.base import dtypes, errors, nest
from tfnb._src.base.dtypes import DType
from tfnb._src.core.conversion import convert_to_tensor, to_indices
from tfnb._src.core.devices import registry
from tfnb._src.core.indirect import CustomTensor
from tfnb._src.core.signature import Argument
from tfnb._src.core.tensor import Operand, Tensor

if TYPE_CHECKING:
    from tfnb._src.core.op_def import OpDef


def bind(
    op: OpDef, args: Sequence[Any], given: dict[str, Any], node_name: str | None
) -> tuple[list[Any], dict[str, Any]]:
    """The flat inputs of a call and all its attributes. `node_name` is None in eager code."""
    signature = op.signature
    if len(args) != len(signature.inputs):
        raise TypeError(f"{op.name} takes {len(signature.inputs)} inputs, not {len(args)}.")
    attrs = signature.defaults.copy()
    for name, value in given.items():
        read = signature.attribute_readers.get(name)
        if read is None:
            raise TypeError(f"{op.name} has no attribute named {name!r}.")
        attrs[name] = value = read(value)
        if type(value) is DType and value not in signature.allowed.get(name, dtypes.ANY):
            raise _wrong_dtype(op, name, value, signature.allowed[name], node_name)

    inputs: list[Any] = []
    for index, argument in enumerate(signature.inputs):
        if argument.is_list:
            inputs += _bind_list(op, argument, args[index], args, attrs, node_name)
        elif argument.is_index and node_name is None:
            inputs.append(_indices(args[index]))
        else:
            inputs.append(_bind_tensor(op, argument, args[index], args, attrs, node_name))
    for name in signature.attribute_readers:
        if name not in attrs:
            raise TypeError(f"{op.name} needs the attribute {name!r}.")
    return inputs, attrs


def _indices(value: Any) -> Any:
    """As Python ints, unless a custom device has them. It may not be able to give them up."""
    if registry.custom and any(type(item) is CustomTensor for item in nest.flatten(value)):
        return convert_to_tensor(value)
    return to_indices(value)


def _bind_list(
    op: OpDef,
    argument: Argument,
    values: Any,
    args: Sequence[Any],
    attrs: dict[str, Any],
    node_name: str | None,
) -> list[Any]:
    if not isinstance(values, (list, tuple)):
        raise TypeError(f"The input {argument.name!r} of {op.name} must be a list.")
    if argument.is_mixed:
        tensors = [convert_to_tensor(value) for value in values]
        attrs[argument.type_attr or ""] = tuple([tensor._dtype for tensor in tensors])
        return tensors
    if not values or attrs.setdefault("N", len(values)) != len(values):
        raise _refusal(op, f"{argument.name!r} cannot be {len(values)} tensors", node_name)
    if argument.is_index and node_name is None:
        return [_indices(value) for value in values]
    return [_bind_tensor(op, argument, value, args, attrs, node_name) for value in values]


def _bind_tensor(
    op: OpDef,
    argument: Argument,
    value: Any,
    args: Sequence[Any],
    attrs: dict[str, Any],
    node_name: str | None,
) -> Tensor:
    type_attr = argument.type_attr or ""
    wanted = argument.dtype or attrs.get(type_attr)
    if not isinstance(value, Tensor):
        name = node_name and f"{node_name}/{argument.name}/"
        value = _convert(argument, value, wanted or _dtype_of_peers(op, type_attr, args), name)
    dtype = value._dtype
    if wanted is None:
        if dtype not in argument.accepted:
            raise _wrong_dtype(op, type_attr, dtype, argument.accepted, node_name)
        attrs[type_attr] = dtype
    elif dtype is not wanted:
        problem = f"{argument.name!r} was expected to be {wanted.name}, but is {dtype.name}"
        raise _refusal(op, f"{problem}. Dtypes are never mixed silently: use tf.cast", node_name)
    return value


def _dtype_of_peers(op: OpDef, type_attr: str, args: Sequence[Any]) -> DType | None:
    """The dtype of a tensor that shares this type attribute: literals follow tensors."""
    for argument, value in zip(op.signature.inputs, args, strict=True):
        if argument.type_attr == type_attr:
            for item in value if argument.is_list else (value,):
                if isinstance(item, Operand):
                    return item._dtype
    return None


def _convert(argument: Argument, value: Any, wanted: Any, name: str | None) -> Tensor:
    if isinstance(value, Operand):
        return convert_to_tensor(value, name=name)
    if wanted is not None:
        holds_tensors = isinstance(value, (list, tuple)) and any(
            isinstance(item, Operand) for item in value
        )
        return convert_to_tensor(value, None if holds_tensors and not name else wanted, name=name)
    # An empty list has no dtype of its own, and is most often an empty shape or list of axes.
    is_python = not isinstance(value, (np.ndarray, np.generic))
    is_index = is_python and argument.accepted <= dtypes.INTEGER
    is_empty = is_index and hasattr(value, "__len__") and len(value) == 0
    has_floats = (
        argument.is_index and isinstance(value, (list, tuple)) and any(map(_is_float, value))
    )
    return convert_to_tensor(value, dtypes.int32 if is_empty or has_floats else None, name=name)


def _is_float(item: Any) -> bool:
    return isinstance(item, Operand) and item._dtype.is_floating


def _wrong_dtype(
    op: OpDef, type_attr: str, dtype: DType, allowed: frozenset[DType], node_name: str | None
) -> Exception:
    names = ", ".join(sorted(each.name for each in allowed))
    return _refusal(op, f"{type_attr!r} cannot be {dtype.name}, only {names}", node_name)


def _refusal(op: OpDef, problem: str, node_name: str | None) -> Exception:
    message = f"Cannot compute {op.name}: {problem}."
    return errors.invalid_argument(message) if node_name is None else TypeError(message)
