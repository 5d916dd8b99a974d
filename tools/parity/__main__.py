"""Run TensorFlow programs on tfnb and compare them with TensorFlow, cell by cell."""

from __future__ import annotations

import argparse
import gzip
import json
import os
import sys
from pathlib import Path

from tools import ROOT
from tools.arguments import add_shared_options, interpreter
from tools.parity.compare import Cell
from tools.parity.interpreters import docstring_examples, observe, record
from tools.parity.programs import Program, fingerprint, guide_paths, read_cells
from tools.parity.score import Score, scored_part


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.parity", description=__doc__)
    add = parser.add_argument
    add("suite", choices=["examples", "guides", "files"])
    add("paths", nargs="*", type=Path, help="a checkout of tensorflow/docs, or the files")
    add_shared_options(parser)
    add("--python", default=sys.executable, type=interpreter, help="has the runtime under test")
    add("--runtime", default="tfnb", choices=["tfnb", "tensorflow"], help="what to put under test")
    add("--expected", type=Path, help="recorded results to read in place of those in .cache/")
    add("--record", action="store_true", help="run on TensorFlow again and store the results")
    add("--at-least", type=float, default=0.0, help="exit 1 if a smaller share agrees")
    add("-v", "--verbose", action="store_true", help="show each difference")
    args = parser.parse_args()
    if not hasattr(os, "fork"):
        parser.error("each program runs in a fork, so this needs Linux, macOS or WSL")
    if args.suite == "guides" and len(args.paths) != 1:
        parser.error("guides takes one path, a checkout of tensorflow/docs")
    if args.suite == "files" and not args.paths:
        parser.error("files takes at least one .ipynb, .md or .py file")
    return args


def load_programs(args: argparse.Namespace) -> list[Program]:
    if args.suite == "examples":
        return [p for p in docstring_examples(args.oracle) if args.only.search(p["name"])]
    if args.suite == "guides":
        paths = list(guide_paths(args.paths[0]).items())
    else:
        paths = [(path.stem, path) for path in args.paths]
    programs: list[Program] = []
    for name, path in paths:
        if args.only.search(name):
            try:
                programs.append({"name": name, "cells": read_cells(path)})
            except (OSError, ValueError, KeyError) as error:
                raise SystemExit(f"cannot read {path}: {type(error).__name__}: {error}") from None
    return programs


def load_expected(
    args: argparse.Namespace, programs: list[Program]
) -> dict[str, list[Cell | None]]:
    """TensorFlow's results. They quote its documentation, so they are cached, never committed."""
    store = args.expected or ROOT / ".cache/parity" / f"{args.suite}.json.gz"
    expected = json.loads(gzip.decompress(store.read_bytes())) if store.exists() else {}
    if missing := [p for p in programs if args.record or fingerprint(p) not in expected]:
        print(f"recording {len(missing)} programs on TensorFlow", file=sys.stderr)
        expected |= record(args.oracle, missing)
        if args.record or not args.expected:
            store.parent.mkdir(parents=True, exist_ok=True)
            store.write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
    return expected


def main() -> int:
    args = parse_arguments()
    programs = load_programs(args)
    recorded = load_expected(args, programs)
    if args.record:
        return 0
    expected = [recorded[fingerprint(program)] for program in programs]
    scored = [
        (part, cells)
        for program, cells in zip(programs, expected, strict=True)
        if (part := scored_part(program, cells))
    ]
    seen = observe(args.python, args.runtime, [part for part, _ in scored])
    score = Score(whole_programs=args.suite == "examples")
    for (part, cells), results in zip(scored, seen, strict=True):
        score.add(part, cells, results)
    print(*(score.differences if args.verbose else []), score.summary(), sep="\n")
    return int(score.share < args.at_least)


if __name__ == "__main__":
    sys.exit(main())
