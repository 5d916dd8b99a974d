"""The options that the parity tool and the benchmark share."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from pathlib import Path

from tools import ROOT

_ORACLE = ROOT / ".oracle" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", default="", type=pattern, metavar="REGEX", help="keep the names that match")
    add("--oracle", default=str(_ORACLE), type=interpreter, help="a Python with real TensorFlow")


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from None


def interpreter(command: str) -> str:
    """The absolute path of a Python, so that it runs from any folder."""
    if not (found := shutil.which(command)):
        raise argparse.ArgumentTypeError(f"no Python at {command} (`make oracle` builds .oracle)")
    # Not `resolve`: a virtual environment is known by where its link lies, not where it leads.
    return str(Path(found).absolute())
