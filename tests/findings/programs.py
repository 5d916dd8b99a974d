"""Runs small programs under the recorder. A comment `# <- kind` marks each finding expected."""

import linecache
import re
import textwrap
import zlib

import numpy as np
import pytest

import tfnb as tf
from tfnb.notebook import _report

PRELUDE = """
x = tf.Variable([1.0, 2.0, 3.0])
w = tf.Variable(2.0)
"""


def execute(source, namespace):
    source = textwrap.dedent(source).lstrip("\n")
    filename = f"<cell {zlib.crc32(source.encode())}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(compile(source, filename, "exec"), namespace)


def new_namespace(before=""):
    namespace = {"tf": tf, "np": np, "__name__": "__main__"}
    execute(PRELUDE + textwrap.dedent(before), namespace)
    return namespace


def findings_of(source, namespace=None):
    namespace = namespace or new_namespace()
    with _report.recording(lambda: namespace) as report:
        execute(source, namespace)
    assert report._snapshot().fault == ""
    return report.findings


def check(source, namespace=None):
    """The findings must be just those marked, and say what the marks quote after the kind."""
    lines = textwrap.dedent(source).lstrip("\n").splitlines()
    marks = [(re.search(r"# <- (\S+) ?(.*)", line), number) for number, line in enumerate(lines, 1)]
    wanted = {(mark[1], number): mark[2] for mark, number in marks if mark}
    found = findings_of(source, namespace)
    assert sorted((f.kind, f.line) for f in found) == sorted(wanted), [f.message for f in found]
    for finding in found:
        assert finding.hint and finding.filename.startswith("<cell")
        for words in wanted[finding.kind, finding.line].split(" | "):
            assert words in f"{finding.message} {finding.hint} (x{finding.count})"
    return found


def each_program(text):
    """Parametrises a test by the programs in a text. Each starts at a line `## title`."""
    _, *parts = re.split(r"(?m)^## (.*)\n", text)
    return pytest.mark.parametrize("source", parts[1::2], ids=parts[::2])
