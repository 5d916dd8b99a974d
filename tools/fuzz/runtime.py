"""The fuzzer's end of a conversation with a server process."""

from __future__ import annotations

import hashlib
import pickle
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from tools import ROOT
from tools.fuzz.server import Request


class Runtime:
    """A runtime in a long-lived process, which starts when it is first needed."""

    def __init__(self, name: str, python: str, cache: Path | None = None) -> None:
        self.command = [python, "-m", "tools.fuzz.server", name]
        self.cache = cache
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)

    @cached_property
    def process(self) -> Any:
        pipe = subprocess.PIPE
        return subprocess.Popen(self.command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=self.log)

    def observe(self, requests: list[Request]) -> list[dict[str, Any]]:
        if self.cache is None:
            return self._ask(requests)
        text = "\n".join(f"{call} {traced}" for call, traced in requests)
        path = self.cache / hashlib.sha256(text.encode()).hexdigest()
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(self._ask(requests)))
        return pickle.loads(path.read_bytes())

    def _ask(self, requests: list[Request]) -> list[dict[str, Any]]:
        try:
            pickle.dump(requests, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            self.log.seek(0)
            last_words = self.log.read()[-2000:].decode(errors="replace")
            raise SystemExit(f"{' '.join(self.command)} died:\n{last_words}") from None
