"""What a person waits for in a real JupyterLab: the kernel, the wire and the page together.

Usage: python -m benchmarks.browser_probes NAME, which prints the figure.
"""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path

from tests.browser import lab, large_graph


def graph_seconds() -> float:
    """From running `%tf show` to the live, folded drawing of 10,000 nodes, the first time."""
    with (
        tempfile.TemporaryDirectory() as home,
        lab.serve(Path(home)) as server,
        lab.chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1400, "height": 1300})
        notebook = lab.Notebook(page, server, server.write(large_graph.SET_UP))
        notebook.run_all()
        start = time.perf_counter()
        notebook.run_new_cell(large_graph.SHOW)
        notebook.live.locator(".node").first.wait_for()
        page.evaluate("new Promise(requestAnimationFrame)")
        seconds = time.perf_counter() - start
        large_graph.find(notebook, "Add_1000")
    return seconds


if __name__ == "__main__":
    print(globals()[sys.argv[1]]())
