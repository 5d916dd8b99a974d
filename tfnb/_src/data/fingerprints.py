"""A number that is the same for pipelines that are made in the same way from the same data."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from tfnb._src.core.tensor import EagerTensor
from tfnb._src.data.functions import Bound
from tfnb._src.data.stages.stage import Stage
from tfnb._src.execution.graph_function import GraphFunction
from tfnb._src.formats.records import tensors


def fingerprint_of(stage: Stage) -> int:
    digest = hashlib.blake2b(digest_size=8)
    for piece in _pieces(stage):
        digest.update(hashlib.blake2b(piece).digest())
    return int.from_bytes(digest.digest(), "little")


def _pieces(value: Any) -> Iterator[bytes]:
    parts: Any = ()
    if isinstance(value, Stage):
        fields = dataclasses.fields(value)  # type: ignore[arg-type]
        parts = [type(value).__name__, *(getattr(value, field.name) for field in fields)]
    elif isinstance(value, Bound):
        parts = value.traced.function, value.captures
    elif isinstance(value, GraphFunction):
        nodes = value.graph.nodes
        parts = [(x.type, [y.name for y in x.inputs], sorted(x.attrs.items())) for x in nodes]
    elif isinstance(value, EagerTensor):
        parts = [value._value]
    elif isinstance(value, (list, tuple)):
        parts = [len(value), *value]
    elif isinstance(value, (np.ndarray, torch.Tensor)):
        yield tensors.serialized(value)
    elif hasattr(value, "__code__"):
        parts = value.__qualname__, value.__code__.co_code
    else:
        # An address would differ in the next process.
        yield (type(value).__name__ if " at 0x" in repr(value) else repr(value)).encode()
    for part in parts:
        yield from _pieces(part)
