"""Files that may be compressed with GZIP or ZLIB."""

from __future__ import annotations

import contextlib
import io
import zlib
from collections.abc import Iterator
from typing import Any

from tfnb._src.filesystem import failures, streams

WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}
GZIP_MAGIC = b"\x1f\x8b\x08"
_PIECE = 1 << 16


def checked(kind: Any) -> str:
    """A compression type as "", "GZIP" or "ZLIB"."""
    kind = kind.decode() if isinstance(kind, bytes) else kind or ""
    if kind not in ("", *WINDOW_BITS):
        raise ValueError(f'The compression type must be "", "GZIP" or "ZLIB", not {kind!r}.')
    return kind


class Inflating(io.RawIOBase):
    """Inflates only as much as is asked for, since a small file can hold a vast one."""

    def __init__(self, file: Any, kind: str) -> None:
        self._file, self._kind = file, kind
        self._stream = zlib.decompressobj(WINDOW_BITS[kind])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            stream = self._stream
            waiting = stream.unused_data if stream.eof else stream.unconsumed_tail
            piece = waiting or self._file.read(_PIECE)
            if stream.eof:
                if not piece:
                    return 0
                stream = self._stream = zlib.decompressobj(WINDOW_BITS[self._kind])
            data = stream.decompress(piece, len(buffer))
            if data:
                buffer[: len(data)] = data
                return len(data)
            if not piece and not stream.eof:
                raise zlib.error("it is cut short")


@contextlib.contextmanager
def reading(path: str, kind: str) -> Iterator[io.BufferedReader]:
    with streams.open_to_read(path) as file, failures.reported_for(path):
        try:
            yield io.BufferedReader(Inflating(file, kind), _PIECE) if kind else file
        except zlib.error as error:
            raise failures.data_loss(path, f"it cannot be read as {kind}: {error}") from None
