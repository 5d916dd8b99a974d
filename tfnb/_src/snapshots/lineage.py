"""The recorder's notes on ops: which ran, on what, where and for how long."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tfnb._src.base.dtypes import DType
from tfnb._src.base.provenance import Site
from tfnb._src.base.shapes import TensorShape
from tfnb._src.core.devices import Placement
from tfnb._src.core.op_def import OpDef
from tfnb._src.snapshots.sources import SiteKey, site_key
from tfnb._src.snapshots.summaries import python_text
from tfnb._src.snapshots.values import Value

FIRST_OPS = 1000
LAST_OPS = 3000

next_op_id = itertools.count().__next__

_Item = TypeVar("_Item")
_PLAIN = frozenset([DType, TensorShape, bool, int, float, str, bytes, type(None)])


class FirstAndLast(Generic[_Item]):
    """A list that forgets its middle. The first and last rounds of a loop say the most."""

    def __init__(self, first: int, last: int) -> None:
        self._room = first
        self._first: list[_Item] = []
        self._last: deque[_Item] = deque(maxlen=last)
        self.count = 0

    def append(self, item: _Item) -> None:
        self.count += 1
        (self._first if self.count <= self._room else self._last).append(item)

    @property
    def left_out(self) -> int:
        return self.count - len(self._first) - len(self._last)

    def __iter__(self) -> Iterator[_Item]:
        return iter([*self._first, *self._last])


class Text(str):
    """An attribute that has been put into words already."""


def safe_attributes(attrs: dict[str, Any]) -> dict[str, Any]:
    """Attributes that are safe to keep. A function among them could hold any tensor."""
    if _PLAIN.issuperset(map(type, attrs.values())):
        return attrs
    return {k: v if type(v) in _PLAIN else Text(python_text(v)) for k, v in attrs.items()}


def attribute_texts(attrs: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (name, str(value) if type(value) is Text else python_text(value))
        for name, value in attrs.items()
        if not name.startswith("_")
    )


@dataclass(slots=True, eq=False)
class BackwardPass:
    """One call of `tape.gradient`."""

    site: Site | None
    start: int
    targets: Sequence[Value]
    sources: Sequence[Value]
    gradients: Sequence[Value | None] | None = None  # None until it has finished well


@dataclass(slots=True, eq=False)
class OpRecord:
    """One execution of an op. Times are from `time.perf_counter_ns`."""

    id: int
    definition: OpDef
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    attrs: dict[str, Any]
    site: Site | None
    placement: Placement
    thread: str = ""
    start: int = 0
    end: int = 0
    output_bytes: int = 0
    backward: BackwardPass | None = None  # the pass that it is part of
    function: str = ""  # for a node of a traced function
    node: str = ""
    error: str = ""


@dataclass(slots=True)
class Tally:
    """Sums over some ops."""

    site: Site | None = None
    count: int = 0
    time: int = 0
    nbytes: int = 0


class OpLog:
    """The first and last ops in full, and totals over them all."""

    def __init__(self) -> None:
        self.records = FirstAndLast[OpRecord](FIRST_OPS, LAST_OPS)
        self.tallies: dict[tuple[SiteKey, str, str], Tally] = {}  # by site, type and device

    def add(self, record: OpRecord) -> None:
        self.records.append(record)
        key = site_key(record.site), record.definition.name, record.placement.device.name
        tally = self.tallies.get(key)
        if tally is None:
            tally = self.tallies[key] = Tally(record.site)
        tally.count += 1
        # The time and the results of a call, a branch or a loop are those of the nodes in it.
        if not record.definition.signature.function_attrs:
            tally.time += record.end - record.start
            tally.nbytes += record.output_bytes
