"""The benchmark's end of a conversation with a server process."""

from __future__ import annotations

import json
import subprocess
import tempfile
import threading
from contextlib import ExitStack, suppress
from typing import Any

from tools import ROOT

TIME_LIMIT = 300  # seconds, for one request


class Failure(Exception):
    """A measurement raised, crashed or hung. The message says how."""


class Worker:
    """A runtime in a long-lived process, which starts on first use and again after it dies."""

    def __init__(self, runtime: str, python: str) -> None:
        self.runtime = runtime
        self.version = ""
        self._command = [python, "-m", "benchmarks.server", runtime]
        self._process: subprocess.Popen[str] | None = None
        self._resources = ExitStack()

    def ask(self, method: str, *arguments: object) -> Any:
        if self._process is None:
            self._start()
        process = self._process
        assert process and process.stdin and process.stdout
        watchdog = threading.Timer(TIME_LIMIT, process.kill)
        watchdog.start()
        try:
            print(json.dumps([method, *arguments]), file=process.stdin, flush=True)
            line = process.stdout.readline()
        except OSError:
            line = ""
        finally:
            watchdog.cancel()
        if not line:
            status = process.wait()
            self._log.seek(0)
            last_words = self._log.read()[-500:].decode(errors="replace").strip()
            self.close()
            raise Failure(f"the process died or hung (status {status}) {last_words}".strip())
        reply = json.loads(line)
        if "error" in reply:
            raise Failure(reply["error"])
        return reply["value"]

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process = None
        # Closing a pipe flushes it, which fails if the last request was never read.
        with suppress(OSError):
            self._resources.close()

    def _start(self) -> None:
        keep, pipe = self._resources.enter_context, subprocess.PIPE
        self._log = keep(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
        self._process = keep(
            subprocess.Popen(
                self._command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=self._log, text=True
            )
        )
        try:
            self.version = self.ask("load")
        except Failure:
            self.close()
            raise
