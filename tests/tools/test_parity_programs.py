"""The parity tool finds the same cells however a file was saved."""

import json

import pytest

from tools.parity.programs import read_cells


def notebook(newline):
    cells = [
        {"cell_type": "code", "source": [f"%matplotlib inline{newline}", f"a = 1{newline}"]},
        {"cell_type": "markdown", "source": ["prose"]},
        {"cell_type": "code", "source": f"b = 'µ'{newline}"},
    ]
    return json.dumps({"cells": cells}, indent=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("suffix", [".ipynb", ".md", ".py"])
def test_cells(tmp_path, suffix, newline, encoding):
    text = {
        ".ipynb": notebook(newline),
        ".md": "```python\n!ls\na = 1\n```\nprose\n```sh\nls\n```\n```python\nb = 'µ'\n```\n",
        ".py": "%time f()\na = 1\n# %% second\nb = 'µ'\n",
    }[suffix]
    path = tmp_path / f"program{suffix}"
    path.write_text(text, encoding=encoding, newline=newline)
    assert read_cells(path) == ["pass\na = 1\n", "b = 'µ'\n"]
