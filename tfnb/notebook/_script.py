"""`tfnb run`: a TensorFlow script on tfnb, run as `python SCRIPT` would run it."""

from __future__ import annotations

import builtins
import contextlib
import sys
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from tfnb._src.base.provenance import is_runtime_file
from tfnb._src.library.alias import alias_tensorflow
from tfnb.notebook._report import recording

_INTERRUPTED = 130  # what a shell reports for a program that Ctrl-C has ended


def run(script: str, arguments: Sequence[str], report_path: Path | None) -> int:
    """Runs a script and returns its exit status. A `sys.exit` in it passes through."""
    # runpy would take `__main__` back at the end, while threads and exit handlers still need it.
    path = Path(script).absolute()
    main = ModuleType("__main__")
    loader = SourceFileLoader("__main__", str(path))
    vars(main).update(__file__=str(path), __loader__=loader, __builtins__=builtins, __cached__=None)
    sys.modules["__main__"] = main
    sys.argv = [script, *arguments]
    if not sys.flags.safe_path:
        sys.path[0] = str(path.resolve().parent)
    alias_tensorflow()

    report = None
    observing = recording(lambda: vars(main)) if report_path else contextlib.nullcontext()
    try:
        with observing as report:
            # Given bytes, the compiler sees to a BOM, a coding line and CRLF as Python does.
            exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        _print_from_the_script_on(error)
        return _INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
    finally:
        if report is not None and report_path is not None:
            report_path.write_text(report.to_html(), encoding="utf-8")
    return 0


def _print_from_the_script_on(error: BaseException) -> None:
    traceback = error.__traceback__
    while traceback is not None and is_runtime_file(traceback.tb_frame.f_code.co_filename):
        traceback = traceback.tb_next
    sys.excepthook(type(error), error.with_traceback(traceback), traceback)
