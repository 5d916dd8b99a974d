"""The manual's examples run, and its links lead somewhere."""

import linecache
import re

import numpy as np
import pytest

import tfnb as tf
from tools import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples_in(page):
    """A block fenced as `py` is a fragment of a source file. One with prompts is a doctest."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [block for block in blocks if ">>>" not in block]


@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"tf": tf, "np": np, "__name__": "example"}
    try:
        for number, source in enumerate(examples_in(page)):
            filename = f"<{page.name} {number}>"
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            exec(compile(source, filename, "exec"), names)
    finally:
        tf.compat.v1.reset_default_graph()
        tf.compat.v1.enable_v2_behavior()
    assert "__builtins__" in names, "no example ran"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
