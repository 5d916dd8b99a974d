"""Run the course's notebooks, and store them with their static outputs."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from tools import ROOT

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# What ties a static form to its widget, which a stored notebook does not have.
_WIDGET_TIES = re.compile(r' class="tfnb-before-widget [\w-]+"|<style>.*?</style>')


def executed(path: Path) -> Any:
    """The notebook after a run from top to bottom, with nothing in it that needs a kernel."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    ).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if _WIDGET_VIEW not in out.get("data", ())]
            for data in (out.data for out in cell.outputs if "text/html" in out.get("data", ())):
                data["text/html"] = _WIDGET_TIES.sub("", data["text/html"])
    return notebook


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # On a busy machine, threads swamp the times of small ops.
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        nbformat.write(executed(path), path)
        print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
