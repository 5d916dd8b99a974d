"""Pin every package of the two environments to its newest release that fits."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tomllib
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import Version

from tools import ROOT

# Results and timings depend on torch, so it moves only when someone decides that it should.
TORCH = "torch==2.13.0"
# torch pins its own GPU libraries, and they differ from one build of it to the next.
_GPU_LIBRARY = re.compile(r"nvidia-|cuda-|triton$")
_HEADER = "# Written by `make pins`. pip reads it as constraints: it fixes versions only.\n"


def resolve(*requirements: str) -> dict[str, Any]:
    """pip's report of what it would install into an empty environment."""
    command = [sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", "--quiet"]
    return json.loads(subprocess.check_output([*command, "--report", "-", *requirements]))


def format_pins(report: dict[str, Any]) -> str:
    """A constraints file that fits any build of the packages in pip's report."""
    versions = {
        canonicalize_name(item["metadata"]["name"]): Version(item["metadata"]["version"]).public
        for item in report["install"]
    }
    names = sorted(name for name in versions if not _GPU_LIBRARY.match(name))
    return _HEADER + "".join(f"{name}=={versions[name]}\n" for name in names)


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    folder = ROOT / "requirements"
    environments = {
        "dev.txt": [TORCH, *project["dependencies"], *project["optional-dependencies"]["dev"]],
        "oracle.txt": ["--requirement", str(folder / "oracle.in")],
    }
    for name, requirements in environments.items():
        (folder / name).write_text(format_pins(resolve(*requirements)), encoding="utf-8")


if __name__ == "__main__":
    main()
