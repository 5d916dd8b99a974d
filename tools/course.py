"""Run the tour, and store it with its static outputs. The lessons are stored without any."""

from __future__ import annotations

import os

import nbformat

from tfnb.notebook._course import TOUR, executed
from tools import ROOT


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # On a busy machine, threads swamp the times of small ops.
    path = ROOT / "notebooks" / TOUR
    nbformat.write(executed(path), path)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
