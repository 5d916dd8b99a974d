"""Fits the arguments of a call to an op's signature, and checks their dtypes.

torch would promote mixed dtypes without a word. TensorFlow refuses them, and so does this.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tfnb._src.base import dtypes, errors
from tfnb._src.base.dtypes import DType
from tfnb._src.core.conversion import convert_to_tensor, to_indices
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
    attrs = _read_attributes(op, given, node_name) if given else dict(signature.defaults)

    inputs: list[Any] = []
    for argument, value in zip(signature.inputs, args, strict=True):
        if argument.is_index and node_name is None:
            inputs += map(to_indices, value) if argument.is_list else [to_indices(value)]
        elif not argument.is_list:
            inputs.append(_bind_tensor(op, argument, value, args, attrs, node_name))
        elif not isinstance(value, (list, tuple)):
            raise TypeError(f"The input {argument.name!r} of {op.name} must be a list.")
        elif argument.is_mixed:
            tensors = [convert_to_tensor(item) for item in value]
            attrs[argument.type_attr or ""] = tuple([tensor._dtype for tensor in tensors])
            inputs += tensors
        else:
            inputs += [_bind_tensor(op, argument, item, args, attrs, node_name) for item in value]
        if argument.is_list and not argument.is_mixed:
            if not value or attrs.setdefault("N", len(value)) != len(value):
                raise _refusal(op, f"{argument.name!r} cannot be {len(value)} tensors", node_name)
    if not attrs.keys() >= signature.attribute_readers.keys():
        missing = signature.attribute_readers.keys() - attrs.keys()
        raise TypeError(f"{op.name} needs the attribute {', '.join(sorted(missing))}.")
    return inputs, attrs


def _read_attributes(op: OpDef, given: dict[str, Any], node_name: str | None) -> dict[str, Any]:
    signature = op.signature
    attrs = dict(signature.defaults)
    for name, value in given.items():
        if name not in signature.attribute_readers:
            raise TypeError(f"{op.name} has no attribute named {name!r}.")
        attrs[name] = value = signature.attribute_readers[name](value)
        if name in signature.allowed and isinstance(value, DType):
            _check_allowed(op, name, value, node_name)
    return attrs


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
        value = _convert(op, argument, value, wanted or _dtype_of_peers(op, type_attr, args), name)
    dtype = value._dtype
    if wanted is None:
        _check_allowed(op, type_attr, dtype, node_name)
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
                    return item.dtype  # type: ignore[attr-defined]
    return None


def _convert(op: OpDef, argument: Argument, value: Any, wanted: Any, name: str | None) -> Tensor:
    if isinstance(value, Operand):
        return convert_to_tensor(value, name=name)
    if wanted is not None:
        holds_tensors = isinstance(value, (list, tuple)) and any(
            isinstance(item, Operand) for item in value
        )
        return convert_to_tensor(value, None if holds_tensors else wanted, name=name)
    # An empty list has no dtype of its own, and is most often an empty shape or list of axes.
    is_python = not isinstance(value, (np.ndarray, np.generic))
    is_index = is_python and op.signature.accepted(argument) <= dtypes.INTEGER
    is_empty = is_index and hasattr(value, "__len__") and len(value) == 0
    return convert_to_tensor(value, dtypes.int32 if is_empty else None, name=name)


def _check_allowed(op: OpDef, type_attr: str, dtype: DType, node_name: str | None) -> None:
    allowed = op.signature.allowed.get(type_attr, dtypes.ANY)
    if dtype not in allowed:
        names = ", ".join(sorted(each.name for each in allowed))
        raise _refusal(op, f"{type_attr!r} cannot be {dtype.name}, only {names}", node_name)


def _refusal(op: OpDef, problem: str, node_name: str | None) -> Exception:
    message = f"Cannot compute {op.name}: {problem}."
    return errors.invalid_argument(message) if node_name is None else TypeError(message)
