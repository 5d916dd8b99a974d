"""Counters, gauges and samplers. A metric has one cell for each choice of values for its labels."""

from __future__ import annotations

import bisect
import itertools
import math
import operator
import threading
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

_Cell = TypeVar("_Cell", "CounterCell", "GaugeCell", "SamplerCell")

_metrics: dict[str, Metric[Any]] = {}


class Histogram(NamedTuple):
    """What a sampler has seen. `counts[i]` samples were below `limits[i]` and no earlier limit."""

    limits: tuple[float, ...]  # the last is infinity
    counts: tuple[int, ...]
    num: int
    sum: float
    min: float
    max: float


class Reading(NamedTuple):
    """One cell at one moment."""

    name: str
    kind: str
    description: str
    labels: dict[str, str]
    value: Any


class CounterCell:
    """A number that only goes up. `increment()` adds one, and takes no lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rest = 0
        self.increment = itertools.count().__next__

    def increase_by(self, amount: int) -> None:
        amount = operator.index(amount)
        if amount < 0:
            raise ValueError(f"A counter cannot go down, so it cannot take {amount}. Use a Gauge.")
        with self._lock:
            self._rest += amount

    def value(self) -> int:
        with self._lock:
            value = self.increment() + self._rest
            self._rest -= 1  # the only way to read the ticks is to add one
            return value


class GaugeCell:
    """The last value that it was given, or None."""

    _value: float | str | None = None

    def set(self, value: float | str) -> None:
        if not isinstance(value, (int, float, str)):
            raise TypeError(f"A gauge holds a Python number, bool or string, not {value!r:.200}.")
        self._value = value

    def value(self) -> float | str | None:
        return self._value


class SamplerCell:
    """A histogram of the numbers that it was given."""

    def __init__(self, limits: tuple[float, ...]) -> None:
        self._lock = threading.Lock()
        self._limits = limits
        self._counts = [0] * (len(limits) + 1)
        self._sum, self._min, self._max = 0.0, math.inf, -math.inf

    def add(self, sample: float) -> None:
        sample = float(sample)
        if math.isnan(sample):
            raise ValueError("A sample cannot be NaN: it belongs in no bucket.")
        with self._lock:
            self._counts[bisect.bisect_right(self._limits, sample)] += 1
            self._sum += sample
            self._min, self._max = min(self._min, sample), max(self._max, sample)

    def value(self) -> Histogram:
        with self._lock:
            limits, counts = (*self._limits, math.inf), tuple(self._counts)
            return Histogram(limits, counts, sum(counts), self._sum, self._min, self._max)


class Metric(Generic[_Cell]):
    """Making one replaces any other of its name, so that a notebook's cell can run again."""

    kind: ClassVar[str]

    def __init__(self, name: str, description: str, *labels: str) -> None:
        if not all(isinstance(text, str) for text in (name, description, *labels)):
            raise TypeError("The name, description and labels of a metric must be strings.")
        if len(set(labels)) < len(labels):
            raise ValueError(f"The labels of {name} must differ, but are {labels}.")
        self.name, self.description, self.labels = name, description, labels
        self._cells: dict[tuple[str, ...], _Cell] = {}
        _metrics[name] = self

    def get_cell(self, *values: str) -> _Cell:
        """The cell for a value of each label. Keep it, where speed matters."""
        cell = self._cells.get(values)
        if cell is None:
            if len(values) != len(self.labels) or not all(isinstance(v, str) for v in values):
                raise ValueError(
                    f"{self.name} needs a string for each of {list(self.labels)}, not {values}."
                )
            cell = self._cells.setdefault(values, self._new_cell())  # racing threads get the same
        return cell

    def _new_cell(self) -> _Cell:
        raise NotImplementedError

    def _readings(self) -> Iterable[Reading]:
        for values, cell in sorted(self._cells.copy().items()):
            labels = dict(zip(self.labels, values, strict=True))
            yield Reading(self.name, self.kind, self.description, labels, cell.value())


class Counter(Metric[CounterCell]):
    """Counts events.

    >>> batches = tf.runtime.Counter("/lesson/batches", "Batches seen.", "split")
    >>> batches.get_cell("train").increase_by(3)
    >>> batches.get_cell("train").value()
    3
    """

    kind = "counter"

    def _new_cell(self) -> CounterCell:
        return CounterCell()


class Gauge(Metric[GaugeCell]):
    """Holds the latest value of something.

    >>> phase = tf.runtime.Gauge("/lesson/phase", "What the run is doing.").get_cell()
    >>> phase.set("warming up")
    >>> phase.value()
    'warming up'
    """

    kind = "gauge"

    def _new_cell(self) -> GaugeCell:
        return GaugeCell()


class Sampler(Metric[SamplerCell]):
    """Sorts numbers into buckets, which end at the rising `limits` and at infinity.

    >>> losses = tf.runtime.Sampler("/lesson/losses", [1, 10], "Each step's loss.").get_cell()
    >>> for loss in (0.5, 1.0, 3.0, 40.0):
    ...     losses.add(loss)
    >>> losses.value().counts
    (1, 2, 1)
    """

    kind = "sampler"

    def __init__(self, name: str, limits: Iterable[float], description: str, *labels: str) -> None:
        self.limits = tuple(map(float, limits))
        if not all(a < b for a, b in itertools.pairwise((-math.inf, *self.limits, math.inf))):
            raise ValueError(f"The limits of {name} must be finite and rise: {self.limits}.")
        super().__init__(name, description, *labels)

    def _new_cell(self) -> SamplerCell:
        return SamplerCell(self.limits)


def read_metrics(prefix: str = "") -> list[Reading]:
    """Every cell of the metrics whose names start so. The runtime's own start with "/tfnb/".

    >>> tf.runtime.Counter("/lesson/epochs", "Epochs done.").get_cell().increase_by(2)
    >>> [(each.name, each.value) for each in tf.runtime.read_metrics("/lesson/epochs")]
    [('/lesson/epochs', 2)]
    """
    chosen = [metric for name, metric in sorted(_metrics.copy().items()) if name.startswith(prefix)]
    return [reading for metric in chosen for reading in metric._readings()]


TRACES = Counter("/tfnb/function/traces", "Traces made by tf.function.", "function")
CACHE_HITS = Counter("/tfnb/function/cache_hits", "Times that a trace was reused.", "function")
TRACE_SECONDS = Sampler(
    "/tfnb/function/trace_seconds", [0.001, 0.01, 0.1, 1, 10], "How long each trace took."
)
COPIES = Counter("/tfnb/device/copies", "Inputs copied to an eager op's device.", "from", "to")
COPIED_BYTES = Counter("/tfnb/device/copied_bytes", "The bytes of those copies.", "from", "to")
