"""The limits on what probes.py measures."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks import probes
from benchmarks.worker import TIME_LIMIT, Failure
from tools import ROOT


@dataclass(frozen=True)
class Budget:
    name: str
    probe: Callable[[], float]
    limit: float
    unit: str
    runs: int = 1

    def measure(self) -> float:
        """The best figure of `runs` fresh processes."""
        return min(self._run_probe() for _ in range(self.runs))

    def _run_probe(self) -> float:
        command = [sys.executable, "-m", probes.__name__, self.probe.__name__]
        try:
            done = subprocess.run(
                command, cwd=ROOT, capture_output=True, text=True, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"still running after {TIME_LIMIT} s") from None
        if done.returncode:
            raise Failure(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
        return float(done.stdout.split()[-1])


BUDGETS = [
    Budget("import: what tfnb adds to torch", probes.import_seconds, 0.3, "s", runs=3),
    Budget("tape: time an op, 100,000 over 10,000 ops", probes.long_chain_slowdown, 1.5, "x"),
    # The cycle collector and the caches take their share. Quadratic time would show as 10.
    Budget("tracing: time an op, 50,000 over 5,000 ops", probes.long_trace_slowdown, 2, "x"),
    # The allocator moves a few MB by itself; keeping one small object an op would pass 10 MB.
    Budget("memory: 10,000 training steps", probes.training_growth, 10, "MB"),
    Budget("memory: 200,000 discarded ops on one tape", probes.open_tape_growth, 10, "MB"),
]
