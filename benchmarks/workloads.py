"""The rows of the benchmark."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# "traced" calls one tf.function again and again; "tracing" makes a new one for every call.
Mode = Literal["eager", "traced", "tracing"]


@dataclass(frozen=True)
class Workload:
    mode: Mode
    title: str
    program: str  # a function of this name is in both programs.py and twins.py
    target: float | None = None  # tfnb is at least this many times as fast as TensorFlow

    @property
    def name(self) -> str:
        return f"{self.mode}: {self.title}"


WORKLOADS = [
    Workload("eager", "add, 4x4", "add", target=8),
    Workload("eager", "slice, scale, reshape, sum", "slice_and_sum"),
    Workload("eager", "100 small ops and their gradient", "chain_gradient", target=5),
    Workload("eager", "MLP step", "mlp_step", target=3),
    Workload("eager", "CNN step", "cnn_step"),
    Workload("traced", "add, 4x4", "add", target=10),
    Workload("traced", "500 small ops in a chain", "chain"),
    Workload("traced", "loop of 1,000 steps with a branch", "loop_with_branch", target=2),
    Workload("traced", "MLP step", "mlp_step"),
    Workload("traced", "CNN step", "cnn_step"),
    Workload("tracing", "500 small ops and their first run", "chain", target=5),
]
