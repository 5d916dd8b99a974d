"""Read notebooks, Markdown pages and scripts as programs: a name and the source of each cell."""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import NotRequired, TypedDict

_MAGIC_OR_SHELL_LINE = re.compile(r"^([ \t]*)(![\w./]|%+[a-z]).*", re.M)


class Program(TypedDict):
    name: str
    cells: list[str]
    preamble: NotRequired[str]


def read_cells(path: Path) -> list[str]:
    """The code cells of a file, with IPython's magics and shell lines turned into `pass`."""
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".ipynb":
        code = (cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")
        # Reading translates the file's line ends, but not those escaped inside JSON strings.
        cells = ["".join(cell["source"]).replace("\r\n", "\n") for cell in code]
    elif path.suffix == ".md":
        cells = re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)
    else:
        cells = re.split(r"^# %%.*\n", text, flags=re.M)
    return [_MAGIC_OR_SHELL_LINE.sub(r"\1pass", cell) for cell in cells]


def guide_paths(checkout: Path) -> dict[str, Path]:
    """Where each guide of the suite lies in a checkout of tensorflow/docs."""
    names = Path(__file__).with_name("guides.txt").read_text(encoding="utf-8").split()
    return {name: checkout / "site/en" / f"{name}.ipynb" for name in names}


def fingerprint(program: Program) -> str:
    """The key of a program's recorded results, which changes whenever its code does."""
    return hashlib.sha256(json.dumps(program["cells"]).encode()).hexdigest()[:16]
