"""The text of a cell that ran under `%%time`, which IPython compiles without keeping."""

from __future__ import annotations
import __future__

import re
import sys
from collections.abc import Iterator
from types import CodeType

FILENAMES = ("<timed exec>", "<timed eval>")
_CELL_MAGICS = re.compile(r"\A(?:\s*%%.*\n)+")
_LINE_MAGIC = re.compile(r"^\s*(?:\w+\s*=\s*)?%time (.*)", re.MULTILINE)


def text_of(code: CodeType) -> str:
    """The latest timed text in the history that compiles to this very code, or else nothing."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return ""
    flags = code.co_flags & __future__.annotations.compiler_flag
    for cell in reversed(shell.history_manager.input_hist_raw):
        for timed in _timed_parts(cell):
            text = shell.transform_cell(timed)
            try:
                module = compile(text, code.co_filename, "exec", flags, dont_inherit=True)
            except SyntaxError:
                continue
            if code in _code_objects(module):
                return text
    return ""


def _timed_parts(cell: str) -> list[str]:
    magics = _CELL_MAGICS.match(cell)
    return [cell[magics.end() :]] if magics and "%%time" in magics[0] else _LINE_MAGIC.findall(cell)


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_objects(constant)
