"""Has TensorFlow run our GraphDefs of the case tables, and runs its GraphDefs of them here.

Every case that can be traced goes both ways, and so do its first and second gradients. The exit
status is 1 if any result differs from that of the runtime that wrote the graph.
"""

from __future__ import annotations

import argparse
import collections
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tests.cases import exchanging, running, table

ORDERS = ("values", "gradient", "second gradient")
# Graphs that hold Python functions cannot leave their process, on either runtime.
PYTHON_OPS = (b"EagerPyFunc", b"PyFunc")


def traces(tf: Any, families: list[str], orders: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """A label, the case, a concrete function and its inputs, for all that this runtime traces."""
    for family in families:
        for case in filter(lambda case: case.traced, table.load(family)):
            function, inputs = running.program(tf, case), running.tensors(tf, case)
            for order in orders:
                try:
                    # Gradients with unknown sizes have more ops, and so do more for this test.
                    if order == "gradient" and case.any_size:
                        concrete = running.relaxed(tf, case, function, keep_rank=True)
                    else:
                        concrete = tf.function(function).get_concrete_function(*inputs)
                except Exception:
                    break
                resources = [x for x in concrete.captured_inputs if x.dtype == tf.resource]
                if len(resources) > len(concrete.variables):  # a queue cannot be sent along
                    break
                if concrete.outputs:
                    yield f"{family}, {order}: {case.key}", case, concrete, inputs
                if not any(map(running.is_inexact, inputs)):
                    break
                function = exchanging.differentiated(tf, function)


def write(tf: Any, chosen: Iterable[tuple[Any, ...]], path: Path) -> None:
    written = []
    for label, case, concrete, inputs in chosen:
        try:
            parcel: Any = exchanging.pack(tf, concrete, inputs)
        except Exception as error:
            parcel = f"{type(error).__name__}: {error}"
        expected = running.outcome(lambda f=concrete, xs=inputs: exchanging.describe(tf, f(*xs)))
        if isinstance(expected, list):
            written.append((label, case.tolerance, parcel, expected))
    path.write_bytes(pickle.dumps(written))


def run(tf: Any, path: Path) -> None:
    """Adds this runtime's result to each entry of a file that `write` has made."""
    entries = []
    for label, tolerance, parcel, expected in pickle.loads(path.read_bytes()):
        seen = parcel
        if not isinstance(parcel, str):
            try:
                seen = exchanging.run(tf, parcel)
            except Exception as error:
                seen = f"{type(error).__name__}: {error}"
        entries.append((label, tolerance, parcel, expected, seen))
    path.with_suffix(".results").write_bytes(pickle.dumps(entries))


def report(title: str, path: Path) -> bool:
    from tests.cases import checks

    counts: collections.Counter[str] = collections.Counter()
    entries = pickle.loads(path.with_suffix(".results").read_bytes())
    for label, tolerance, parcel, expected, seen in entries:
        text = parcel.encode() if isinstance(parcel, str) else parcel.graph_def
        if any(op in text for op in PYTHON_OPS):
            counts["hold Python"] += 1
            continue
        try:
            assert not isinstance(seen, str), seen
            checks.assert_same(seen, expected, argparse.Namespace(tolerance=10 * tolerance))
            counts["agree"] += 1
        except AssertionError as error:
            counts["fail"] += 1
            print(f"{label}\n    {' '.join(str(error).split())[-400:]}")
    print(f"{title}: {', '.join(f'{count} {kind}' for kind, count in sorted(counts.items()))}")
    return not counts["fail"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=table.families())
    parser.add_argument("--oracle", default=".oracle/bin/python", help="has TensorFlow")
    parser.add_argument("--gradients", type=int, choices=range(3), default=2, help="highest order")
    parser.add_argument("--keep", type=Path, help="a folder that keeps TensorFlow's graphs")
    parser.add_argument("--as-oracle", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    tf = importlib.import_module("tensorflow" if options.as_oracle else "tfnb")
    tf.get_logger().setLevel("CRITICAL")
    chosen = traces(tf, options.families, ORDERS[: options.gradients + 1])
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        ours, theirs = folder / "ours", folder / "theirs"
        if options.as_oracle:
            run(tf, ours)
            if not theirs.exists():
                write(tf, chosen, theirs)
            return
        write(tf, chosen, ours)
        command = [options.oracle, "-m", "tools.exchange_graphs", *sys.argv[1:]]
        quiet = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}
        subprocess.run(
            [*command, "--as-oracle", "--keep", folder], check=True, env=os.environ | quiet
        )
        run(tf, theirs)
        agreed = [report("TensorFlow runs ours", ours), report("We run TensorFlow's", theirs)]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
