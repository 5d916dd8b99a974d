"""Call functions with random arguments on tfnb and on TensorFlow. Exits 1 if they differ."""

from __future__ import annotations

import argparse
import collections
import sys
from typing import Any

from tools import ROOT
from tools.arguments import add_shared_options, pattern
from tools.fuzz.comparing import difference
from tools.fuzz.runtime import Runtime
from tools.fuzz.table import Entry, all_entries


def fuzz(entry: Entry, ours: Runtime, theirs: Runtime, args: Any) -> collections.Counter[str]:
    """Prints the smallest call for each kind of difference, and returns the counts."""
    calls = entry.calls(args.cases, args.seed)
    requests = [(call, index % args.trace_every == 0) for index, call in enumerate(calls)]
    counts = collections.Counter(calls=len(calls))
    by_kind = collections.defaultdict(list)
    answers = zip(calls, ours.observe(requests), theirs.observe(requests), strict=True)
    for call, seen, expected in answers:
        counts["refused by TensorFlow"] += isinstance(expected["values"], tuple)
        if found := difference(seen, expected, entry.tolerance, entry.gradients):
            if entry.is_excused(call, f"{found[0]}: {found[1]}"):
                counts["known differences"] += 1
            else:
                counts["new differences"] += 1
                by_kind[found[0]].append((call, found[1]))
    if args.verbose:
        print(f"{entry.function}: {_summary(counts)}")
    for kind, failures in by_kind.items():
        call, details = min(failures, key=lambda failure: failure[0].size)
        details = " ".join(details.split())
        print(f"{len(failures)}x {kind}: {details}\n    {str(call)[: args.width]}", flush=True)
    return counts


def _summary(counts: collections.Counter[str]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.fuzz", description=__doc__)
    add_shared_options(parser)
    add = parser.add_argument
    add("--module", default="", type=pattern, metavar="REGEX", help="keep these files of entries")
    add("--cases", default=200, type=int, help="calls of each function")
    add("--seed", default=0, type=int)
    add("--trace-every", default=4, type=int, metavar="N", help="static shapes of one call in N")
    add("--width", default=400, type=int, help="characters to show of a call")
    add("-v", "--verbose", action="store_true", help="show the counts for each function")
    args = parser.parse_args()
    if min(args.cases, args.trace_every) < 1:
        parser.error("--cases and --trace-every must be at least 1")
    chosen = [entry for entry in all_entries(args.module) if args.only.search(entry.function)]
    if not chosen:
        parser.error("no function matches")

    ours = Runtime("tfnb", sys.executable)
    theirs = Runtime("tensorflow", args.oracle, cache=ROOT / ".cache" / "fuzz")
    total = collections.Counter({"functions": len(chosen), "calls": 0, "new differences": 0})
    for entry in chosen:
        total.update(fuzz(entry, ours, theirs, args))
    print(_summary(total))
    return int(total["new differences"] > 0)


if __name__ == "__main__":
    sys.exit(main())
