"""Signatures: the functions of a SavedModel that take and give tensors by name, for serving."""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tfnb._src.base import dtypes, nest
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.graphdef.names import Namespace
from tfnb._src.tracing.concrete_function import ConcreteFunction
from tfnb._src.tracing.function import Function
from tfnb._src.values.trackable import Trackable, is_function

DEFAULT_KEY = "serving_default"
KERAS_DEFAULT = "_default_save_signature"


class _SignatureMap(Trackable, Mapping[str, Any]):
    """A model's `signatures`. Each is built when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], Any]]) -> None:
        self._makers = makers

    def __getitem__(self, key: str) -> Any:
        if key not in self._makers:
            raise KeyError(f"There is no signature {key!r}. The model has {list(self)}.")
        return self._makers[key]()

    def __contains__(self, key: object) -> bool:
        return key in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"_SignatureMap({dict(self)})"

    def _trackable_children(self, save_type: str = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return dict(self) if save_type == "savedmodel" else {}


SignatureMap = _SignatureMap  # Programs print the other name.


def signatures_of(given: Any, children: Mapping[str, Any]) -> SignatureMap:
    """The signatures to save: those given, or else what the root's children suggest."""
    own = children.get("signatures")
    if own is not None and not isinstance(own, SignatureMap):
        raise ValueError(
            "The attribute `signatures` is reserved for a SavedModel's own. Rename it."
        )
    if given is None and own:
        return own
    if given is None:
        given = _default(children)
    named = given if isinstance(given, Mapping) else {DEFAULT_KEY: given}
    wrapped = {key: _wrapped(key, function) for key, function in named.items()}
    return SignatureMap({key: (lambda made=made: made) for key, made in wrapped.items()})


def _concrete(function: Any) -> ConcreteFunction | None:
    if isinstance(function, ConcreteFunction):
        return function
    has_one = is_function(function) and function.input_signature is not None
    return function.get_concrete_function() if has_one else None


def _default(children: Mapping[str, Any]) -> Any:
    if KERAS_DEFAULT in children:
        return children[KERAS_DEFAULT]
    candidates = [each for each in map(_concrete, children.values()) if each and _can_serve(each)]
    return candidates[0] if len(candidates) == 1 else {}


def _can_serve(concrete: ConcreteFunction) -> bool:
    takes_variables = any(x.dtype is dtypes.resource for x in concrete.graph.parameters)
    return not takes_variables and bool(_by_name(concrete.structured_outputs))


def _by_name(outputs: Any) -> dict[str, Any] | None:
    if not isinstance(outputs, Mapping):
        listed = outputs if isinstance(outputs, (list, tuple)) else [outputs]
        fields = getattr(outputs, "_fields", [f"output_{n}" for n in range(len(listed))])
        outputs = dict(zip(fields, listed, strict=True))
    is_flat = all(
        isinstance(y, (Tensor, TensorSpec, nest.CompositeTensor)) for y in outputs.values()
    )
    return dict(outputs) if is_flat and all(isinstance(key, str) for key in outputs) else None


def _wrapped(key: Any, function: Any) -> ConcreteFunction:
    concrete = _concrete(function)
    if concrete is None or not isinstance(key, str):
        raise ValueError(
            f"The signature {key!r} must have a string as its key, and be a concrete function or a "
            f"tf.function with an `input_signature`. It is {function!r:.200}."
        )
    if not _can_serve(concrete):
        raise ValueError(
            f"The signature {key!r} must take only tensors, and return a tensor, or a list or a "
            f"dict of tensors with no nest inside. It returns {concrete.structured_outputs!r:.200}."
        )
    taken = Namespace()
    specs = {
        taken.claim(as_identifier(x.op.name)): TensorSpec(x.shape, x.dtype, x.op.name)
        for x in concrete.graph.parameters
    }

    def signature_wrapper(**inputs: Any) -> Any:
        return _by_name(concrete.inference_fn(*[inputs[name] for name in specs]))

    return Function(signature_wrapper, autograph=False).get_concrete_function(**specs)


def as_identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name, flags=re.ASCII)
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"arg_{name}"
