"""`tfnb lab`: JupyterLab, with a kernel in which `import tensorflow` gives tfnb."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tfnb.notebook._course import TOUR, copy_course

COURSE_COPY = "tfnb-course"  # in the home folder, where no checkout of tfnb can be dirtied by it


def _write_kernel(data_folder: Path) -> None:
    """Writes a kernel under the name that existing notebooks ask for."""
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {
        "argv": [*command, "--ext=tfnb.notebook._kernel"],
        "display_name": "Python 3 (tfnb)",
        "language": "python",
        "metadata": {"debugger": True},
    }
    folder = data_folder / "kernels" / "python3"
    folder.mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")


def jupyter_arguments(folder: Path, opens_tour: bool, extra: Sequence[str]) -> list[str]:
    """Our options, then the user's. Jupyter refuses an option that is given twice."""
    ours = [
        ("--ServerApp.root_dir", "--notebook-dir", str(folder)),
        ("--ServerApp.ip", "--ip", "127.0.0.1"),
        ("--ServerApp.allow_root", "--allow-root", "True"),
    ]
    if opens_tour:
        ours.append(("--LabApp.default_url", "", f"/lab/tree/{TOUR}"))
    given = {argument.partition("=")[0] for argument in extra}
    kept = [f"{name}={value}" for name, alias, value in ours if given.isdisjoint([name, alias])]
    return [*kept, *extra]


def serve(folder: Path | None, extra: Sequence[str]) -> None:
    """Runs JupyterLab until it is stopped. With no folder, it opens a copy of the course."""
    from jupyterlab.labapp import LabApp

    root = folder or Path.home() / COURSE_COPY
    if folder is None:
        copy_course(root)
        print(f"Your copy of the course is in {root}", flush=True)
    # The kernel is found through the environment, so nobody's configuration is touched.
    with tempfile.TemporaryDirectory(prefix="tfnb-lab-") as data_folder:
        _write_kernel(Path(data_folder))
        paths = [data_folder, os.environ.get("JUPYTER_PATH")]
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, paths))
        # JupyterLab reads `sys.argv` in places, whatever it is passed.
        sys.argv[1:] = jupyter_arguments(root.absolute(), folder is None, extra)
        LabApp.launch_instance()
