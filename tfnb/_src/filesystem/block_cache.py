"""A cache of the blocks of remote files, shared by all files and threads."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable, Hashable

import cachetools

from tfnb._src.base import errors, monitoring

Fetch = Callable[[int, int], bytes]  # (offset, length) -> those bytes, or fewer at the end

_BLOCKS = monitoring.Counter(
    "/tfnb/filesystem/blocks", "Blocks of remote files that were asked for.", "result"
)
_FETCHED = monitoring.Counter("/tfnb/filesystem/fetched_bytes", "Bytes read from remote files.")


class _File:
    """One version of a file. It lives for as long as a block's key or a read holds it."""

    def __init__(self, signature: Hashable) -> None:
        self.signature = signature
        self.offsets: set[int] = set()  # of the blocks fetched; some may have left the cache


class BlockCache:
    """Holds at most `max_bytes`, for at most `max_staleness` seconds; least recently used go first.

    A block is fetched once however many threads want it, and no lock is held during a fetch.
    """

    def __init__(
        self,
        block_bytes: int,
        max_bytes: int,
        max_staleness: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.block_bytes = block_bytes
        self._blocks = cachetools.TTLCache[tuple[_File, int], bytes](
            max_bytes, max_staleness, clock, getsizeof=lambda block: max(len(block), 1)
        )
        self._files: weakref.WeakValueDictionary[str, _File] = weakref.WeakValueDictionary()
        self._fetching: set[tuple[_File, int]] = set()
        self._changed = threading.Condition()

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        with self._changed:
            return int(self._blocks.currsize)

    def read(self, path: str, signature: Hashable, offset: int, length: int, fetch: Fetch) -> bytes:
        """Up to `length` bytes. A new `signature` says that the file has changed."""
        file, pieces = self._version(path, signature), []
        end = offset + length
        for start in range(offset - offset % self.block_bytes, end, self.block_bytes):
            block = self._block(path, file, start, fetch)
            if offset >= start + len(block):
                problem = f"{path}; byte {offset} is past the end of the file"
                raise errors.OutOfRangeError(None, None, problem)
            pieces.append(memoryview(block)[max(offset - start, 0) : end - start])
            if len(block) < self.block_bytes:
                break
        return b"".join(pieces)

    def forget(self, prefix: str) -> None:
        """Drops each file whose path starts with `prefix`."""
        with self._changed:
            for path in [path for path in self._files if path.startswith(prefix)]:
                self._drop(path)

    def _version(self, path: str, signature: Hashable) -> _File:
        with self._changed:
            self._blocks.expire()
            file = self._files.get(path)
            if file is None or file.signature != signature:
                self._drop(path)
                file = self._files[path] = _File(signature)
            return file

    def _drop(self, path: str) -> None:
        if file := self._files.pop(path, None):
            for offset in file.offsets:
                self._blocks.pop((file, offset), None)

    def _block(self, path: str, file: _File, offset: int, fetch: Fetch) -> bytes:
        key = (file, offset)
        with self._changed:
            self._changed.wait_for(lambda: key not in self._fetching)
            block = self._blocks.get(key)
            _BLOCKS.get_cell("miss" if block is None else "hit").increment()
            if block is not None:
                return block
            self._fetching.add(key)
        try:
            block = fetch(offset, self.block_bytes)
            _FETCHED.get_cell().increase_by(len(block))
            with self._changed:
                self._keep(path, file, offset, block)
            return block
        finally:
            # After a failure the next thread in line finds no block, and tries for itself.
            with self._changed:
                self._fetching.remove(key)
                self._changed.notify_all()

    def _keep(self, path: str, file: _File, offset: int, block: bytes) -> None:
        if self._files.get(path) is not file:
            return  # it was dropped during the fetch
        beyond = (self._blocks.get((file, other)) for other in file.offsets if other > offset)
        if len(block) < self.block_bytes and any(beyond):
            self._drop(path)
            problem = f"{path}; it ends at byte {offset + len(block)}, but was longer before"
            raise errors.FailedPreconditionError(None, None, problem)
        if max(len(block), 1) <= self._blocks.maxsize:
            self._blocks[file, offset] = block
            file.offsets.add(offset)
