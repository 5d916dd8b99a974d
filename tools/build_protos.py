"""Compiles the .proto files into the descriptor set that the package ships.

Run `python tools/build_protos.py` after changing one of them.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "tfnb" / "_src" / "base" / "protos"


def compile_to(target: Path) -> None:
    names = sorted(path.name for path in SOURCES.glob("*.proto"))
    options = [f"--proto_path={SOURCES}", f"--descriptor_set_out={target}", "--include_imports"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, *names], check=True)


if __name__ == "__main__":
    compile_to(SOURCES / "descriptors.binpb")
