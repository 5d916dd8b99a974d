"""The table of a module: its functions, how to call them, and where they knowingly differ."""

from __future__ import annotations

import contextlib
import importlib
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import hypothesis
from hypothesis import strategies as st

from tools.fuzz import entries
from tools.fuzz.calls import Arguments, Call
from tools.fuzz.drawing import Draw

_COMMON_EXCUSES = [
    # Both refuse, and TensorFlow's class of error is an accident of its Python code.
    ("'object'|'bool'|tf.string|tf.bool", r"values: \w+Error, not \w+Error"),
    ("", r"values: \w+Error, not (IndexError|AssertionError)"),
    # An empty tensor has an answer that TensorFlow's kernel declines to give.
    (r"np\.zeros", "values: a result, not InvalidArgumentError"),
]


class _Enough(BaseException):
    """Ends a run. Hypothesis would take an Exception for a failure, and replay it."""


@dataclass
class Entry:
    function: str
    arguments: Callable[[Draw], Arguments]
    tolerance: float
    gradients: bool
    table: Table

    def calls(self, count: int, seed: int) -> list[Call]:
        """`count` different calls. The same seed gives the same ones."""
        found: dict[str, Call] = {}

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=5 * count,  # many turn out the same
            phases=[hypothesis.Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(st.data())
        def collect(data: st.DataObject) -> None:
            drawn = Call.of(self.function, self.arguments(Draw(data)))
            found[str(drawn)] = drawn
            if len(found) == count:
                raise _Enough

        with contextlib.suppress(_Enough):
            collect()
        return list(found.values())

    def is_excused(self, call: Call, difference: str) -> bool:
        return any(
            re.search(of_call, str(call)) and re.match(of_kind, difference, re.DOTALL)
            for of_call, of_kind in _COMMON_EXCUSES + self.table.excuses
        )


class Table:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.excuses: list[tuple[str, str]] = []

    def add(
        self,
        functions: str,
        arguments: Callable[[Draw], Arguments],
        prefix: str = "tf.",
        tolerance: float = 1,
        gradients: bool = True,
    ) -> None:
        """Adds functions that take the same arguments.

        `functions` has names with spaces between, or is one expression with `{}` in place of the
        arguments. `tolerance` is a multiple of the usual one for the dtype.
        """
        names = [functions] if "{}" in functions else [prefix + n for n in functions.split()]
        self.entries += [Entry(name, arguments, tolerance, gradients, self) for name in names]

    def excuse(self, calls: str, differences: str) -> None:
        """Two patterns for a difference that docs/differences.md lists, as the fuzzer prints it."""
        self.excuses.append((calls, differences))


def all_entries(module: re.Pattern[str]) -> Iterator[Entry]:
    for found in pkgutil.iter_modules(entries.__path__):
        if module.search(found.name):
            yield from importlib.import_module(f"{entries.__name__}.{found.name}").table.entries
