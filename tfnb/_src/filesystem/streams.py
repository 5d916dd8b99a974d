"""Files opened as streams of bytes."""

from __future__ import annotations

import contextlib
import io
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfnb._src.base import errors
from tfnb._src.filesystem import caches, failures, files, paths, status
from tfnb._src.filesystem.schemes import LOCAL, Location, locate

PARTIAL = ".partial"  # ends the name of a file that is still being written


class _Ranges(io.RawIOBase):
    """A file that is not on a disk, read a range at a time."""

    def __init__(self, where: Location) -> None:
        self._where, self._position = where, 0
        self._whole: bytes | None = None
        files.refuse_folder(where.path)
        self._length()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = self._length() if whence == os.SEEK_END else self._position * whence
        self._position = origin + offset
        return self._position

    def readall(self) -> bytes:
        return self._next(self._length())

    def readinto(self, buffer: Any) -> int:
        data = self._next(min(len(buffer), 4 * caches.blocks.block_bytes))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, count: int) -> bytes:
        where, start = self._where, self._position
        count = min(count, self._length() - start)
        if count <= 0:
            return b""
        if where.is_cached:
            signature = status.signature(status.details(where))
            data = caches.blocks.read(where.path, signature, start, count, self._fetch)
        else:
            data = self._fetch(start, count)
        self._position += len(data)
        return data

    def _length(self) -> int:
        length = status.details(self._where)["size"]
        if length is None and self._whole is None:
            with failures.reported_for(self._where.path):
                self._whole = self._where.filesystem.cat_file(self._where.name)
        return length if self._whole is None else len(self._whole)

    def _fetch(self, start: int, count: int) -> bytes:
        if self._whole is None:
            end = min(start + count, self._length())
            with failures.reported_for(self._where.path):
                data = self._where.filesystem.cat_file(self._where.name, start=start, end=end)
            if len(data) <= end - start:
                return data
            self._whole = data  # A simple web server ignores the range, and sends it all.
        return self._whole[start : start + count]


class Writer:
    """A file being written. Some file systems show nothing of it until it is closed."""

    def __init__(self, path: Any, append: bool = False) -> None:
        with files.changing(path) as where:
            files.refuse_folder(where.path)
            self._where = where
            self._file = where.filesystem.open(where.name, "ab" if append else "wb")

    def write(self, data: Any) -> int:
        try:
            return self._file.write(data)
        except Exception as error:
            raise failures.translated(error, self._where.path) from None

    def tell(self) -> int:
        return self._file.tell()

    def flush(self) -> None:
        with files.changing(self._where.path):
            self._file.flush()

    def close(self) -> None:
        with files.changing(self._where.path):
            self._file.close()

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()


def open_to_write(path: Any, append: bool = False) -> Writer:
    return Writer(path, append)


def open_to_read(path: Any) -> io.BufferedReader:
    where = locate(path)
    if where.filesystem is not LOCAL:
        return io.BufferedReader(_Ranges(where), 1 << 16)
    with failures.reported_for(where.path):
        return LOCAL.open(where.name)


def read_bytes(path: Any) -> bytes:
    with open_to_read(path) as file, failures.reported_for(paths.as_text(path)):
        return file.read()


@contextlib.contextmanager
def partial_name(path: str) -> Iterator[str]:
    """A name beside `path` to write to. What is still there afterwards is deleted."""
    partial = f"{path}.{uuid.uuid4().hex[:8]}{PARTIAL}"
    try:
        yield partial
    except errors.OpError as error:
        error.message = error.message.replace(partial, path)
        raise
    finally:
        with contextlib.suppress(errors.OpError):
            files.remove(partial)


@contextlib.contextmanager
def replacing(path: Any) -> Iterator[Writer]:
    """Writes a file that takes the name `path` only once it is whole."""
    where = locate(path)
    path = where.path
    if where.filesystem is LOCAL and _is_special(Path(where.name)):
        with Writer(path) as file:
            yield file
        return
    with partial_name(path) as partial:
        with Writer(partial) as file:
            yield file
        files.rename(partial, path, overwrite=True)


def _is_special(path: Path) -> bool:
    """A link, a pipe or a device such as /dev/null must be written to, and not replaced."""
    return os.path.lexists(path) and (path.is_symlink() or not path.is_file())


def write_bytes(path: Any, data: bytes) -> None:
    """Writes a whole file or nothing, and makes the folders that lead to it."""
    files.makedirs(paths.dirname(paths.as_text(path)))
    with replacing(path) as file:
        file.write(data)


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copies a file, to any file system. `dst` is the name of the copy, not of a folder."""
    with open_to_read(src) as source:
        files.refuse_existing(paths.as_text(dst), overwrite)
        if _are_one_file(locate(src), locate(dst)):
            return
        with replacing(dst) as target:
            shutil.copyfileobj(source, target, 1 << 20)


def _are_one_file(first: Location, second: Location) -> bool:
    are_local = first.filesystem is second.filesystem is LOCAL
    return are_local and status.exists(second.path) and Path(first.name).samefile(second.name)


def duplicate(src: str, dst: str) -> None:
    """Copies a file that will never change again. Most disks can just give it a second name."""
    source, target = locate(src), locate(dst)
    if source.filesystem is target.filesystem is LOCAL:
        with contextlib.suppress(OSError):
            os.link(source.name, target.name)
            return
    copy(src, dst, overwrite=True)
