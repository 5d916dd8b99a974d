"""Run the parts of the tool that need a runtime in the interpreter that has it."""

from __future__ import annotations

import json
import subprocess
import tempfile
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tools import ROOT
from tools.parity.compare import Cell, expectation
from tools.parity.programs import Program, fingerprint

ORACLE_RUNS = 3


def docstring_examples(oracle: str) -> list[Program]:
    return _run_module(oracle, "harvest")


def observe(python: str, runtime: str, programs: list[Program]) -> list[list[Cell]]:
    """What each cell of each program did. A program that dies has fewer results than cells."""
    return _run_module(python, "observe", runtime, given=programs)


def record(oracle: str, programs: list[Program]) -> dict[str, list[Cell | None]]:
    """What TensorFlow reliably does in each cell, by the fingerprint of the program."""
    runs = [observe(oracle, "tensorflow", programs) for _ in range(ORACLE_RUNS)]
    return {
        fingerprint(program): [
            expectation(source, cell) for source, *cell in zip_longest(program["cells"], *seen)
        ]
        for program, *seen in zip(programs, *runs, strict=True)
    }


def _run_module(python: str, module: str, *arguments: str, given: Any = None) -> Any:
    # The answer comes back in a file because importing a runtime may write to standard output.
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        done = subprocess.run(
            [python, "-m", f"tools.parity.{module}", *arguments, str(answer)],
            input=json.dumps(given),
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise SystemExit(f"{module} failed in {python}:\n{done.stderr[-2000:]}")
        return json.loads(answer.read_text(encoding="utf-8"))
