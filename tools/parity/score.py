"""Count the cells and the symbols that agree with TensorFlow."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest

from tools.parity.compare import Cell, difference
from tools.parity.programs import Program


@dataclass
class Score:
    """A tally by group. With `whole_programs` a program counts once, and every cell must agree."""

    whole_programs: bool
    agreed: Counter[str] = field(default_factory=Counter)
    total: Counter[str] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)

    def add(self, program: Program, expected: list[Cell | None], seen: list[Cell]) -> None:
        cells = enumerate(zip_longest(expected, seen))
        verdicts = [(i, difference(want, got)) for i, (want, got) in cells if want is not None]
        if self.whole_programs:
            verdicts = [verdict for verdict in verdicts if verdict[1]][:1] or verdicts[:1]
        group = group_of(program["name"])
        self.total[group] += len(verdicts)
        for index, why in verdicts:
            if why:
                source = program["cells"][index].strip()[:400].replace("\n", "\n    | ")
                self.differences.append(f"{program['name']}, cell {index}: {why}\n    | {source}")
            else:
                self.agreed[group] += 1

    @property
    def share(self) -> float:
        return self.agreed.total() / max(self.total.total(), 1)

    def summary(self) -> str:
        rows = [f"{self.agreed[g]:5} of {self.total[g]:4}  {g}" for g in sorted(self.total)]
        overall = f"{self.agreed.total()} of {self.total.total()} agree with TensorFlow"
        return "\n".join([*rows, f"{overall} ({self.share:.1%})"])


def group_of(name: str) -> str:
    """A symbol is counted with its top-level module or class, and a file by itself."""
    parts = name.split(".")
    if parts[0] != "tf":
        return name
    return "tf" if len(parts) == 2 else ".".join(parts[:2])


def scored_part(program: Program, expected: list[Cell | None]) -> Program | None:
    """The program up to its last scored cell: what follows may block or download."""
    end = max((i + 1 for i, cell in enumerate(expected) if cell is not None), default=0)
    return {**program, "cells": program["cells"][:end]} if end else None
