"""Giving saved values to objects: to all of them, or to none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tfnb._src.base import errors
from tfnb._src.base.dtypes import as_dtype
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core import scopes
from tfnb._src.formats.bundle.reader import Bundle
from tfnb._src.formats.checkpoints.object_graph import VALUE, state_of, value_of


class Assignment(NamedTuple):
    owner: Any
    keys: Mapping[str, str]  # by the names that the owner has for its tensors


def misfit(bundle: Bundle, key: str, variable: Any) -> Exception | None:
    """The error for a saved value that a variable cannot take. Only the index is read."""
    shape, dtype = TensorShape(bundle.shape_of(key)), bundle.dtype_of(key)
    start = f"Cannot restore {key} from {bundle.prefix}: it was saved"
    if dtype is not as_dtype(variable.dtype):
        own = as_dtype(variable.dtype).name
        return errors.invalid_argument(f"{start} as {dtype.name}, but the variable is {own}.")
    if not shape.is_compatible_with(variable.shape):
        return ValueError(
            f"{start} with shape {shape}, but the variable has shape {variable.shape}."
        )
    return None


def read_values(bundle: Bundle, assignments: Sequence[Assignment]) -> list[dict[str, Any]]:
    for owner, keys in assignments:
        if VALUE in keys and (error := misfit(bundle, keys[VALUE], state_of(owner)[VALUE])):
            raise error
    return [{name: bundle.tensor(key) for name, key in keys.items()} for _, keys in assignments]


def assign_all(bundle: Bundle, assignments: Sequence[Assignment]) -> None:
    """Reads and checks everything first. If an object still refuses, all are put back."""
    values, undo = read_values(bundle, assignments), []
    with scopes.init_scope():
        try:
            for (owner, _), tensors in zip(assignments, values, strict=True):
                undo.append((owner, {name: value_of(x) for name, x in state_of(owner).items()}))
                owner._restore_from_tensors(tensors)
        except BaseException:
            for owner, tensors in reversed(undo):
                owner._restore_from_tensors(tensors)
            raise


def load_all(bundle: Bundle, assignments: Sequence[Assignment], session: Any) -> None:
    """The same for the variables of a plain graph, whose values are in a session."""
    variables: list[Any] = [state_of(owner).get(VALUE) for owner, _ in assignments]
    if any(variable is None for variable in variables):
        raise NotImplementedError("Only variables can be restored in a session.")
    values = [tensors[VALUE].numpy() for tensors in read_values(bundle, assignments)]
    feeds = dict(zip([variable.initial_value for variable in variables], values, strict=True))
    session.run([variable.initializer for variable in variables], feeds)
