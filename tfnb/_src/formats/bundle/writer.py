"""Writing a tensor bundle so that a kill or a full disk, at any moment, loses nothing."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from typing import Any

from tfnb._src.base import dtypes, errors, protos
from tfnb._src.core import payloads
from tfnb._src.filesystem import files, paths, streams
from tfnb._src.formats.bundle import elements, table
from tfnb._src.formats.bundle.reader import VERSION, Bundle, index_path, shard_path

_OWN_ENDING = re.compile(rf"\.(index|data-\d+-of-\d+)(\.\w+{re.escape(streams.PARTIAL)})?")


def write_bundle(prefix: str, tensors: Iterable[tuple[str, dtypes.DType, Any]]) -> None:
    """Writes payloads under their keys. The bundle exists from the moment that its index does."""
    files.makedirs(paths.dirname(prefix))
    _delete(path for path in files_of(prefix) if path.endswith(streams.PARTIAL))
    data, index = shard_path(prefix, 0, 1), index_path(prefix)
    with streams.partial_name(data) as new_data, streams.partial_name(index) as new_index:
        entries = _write_data(new_data, tensors)
        with streams.open_to_write(new_index) as file:
            file.write(_index_of(entries, shard_count=1))
        if files.exists(index):
            _step_aside(prefix, new_data, entries)
        files.rename(new_data, data, overwrite=True)
        files.rename(new_index, index, overwrite=True)
    _delete(path for path in files_of(prefix) if path not in (data, index))


def _step_aside(prefix: str, new_data: str, entries: dict[bytes, Any]) -> None:
    """Frees the usual name of the data file, which the bundle being replaced still needs.

    Two files cannot be replaced at once. But the name of a data file has the number of shards in
    it, so an index that claims another number can switch to the new data under a second name.
    """
    count = 2
    with contextlib.suppress(errors.DataLossError, errors.UnimplementedError):
        count += Bundle(prefix).shard_count == count
    streams.duplicate(new_data, shard_path(prefix, 0, count))
    streams.write_bytes(index_path(prefix), _index_of(entries, count))


def _write_data(path: str, tensors: Iterable[tuple[str, dtypes.DType, Any]]) -> dict[bytes, Any]:
    entries, offset = {}, 0
    with streams.open_to_write(path) as file:
        for key, dtype, payload in tensors:
            encoded = key.encode(errors="surrogateescape")
            if dtype._is_handle:
                raise errors.invalid_argument(f"Cannot save {key}: a {dtype.name} is not data")
            if encoded in entries or encoded[:1] in (b"", b"\0"):
                raise errors.invalid_argument(f"The key {key!r} is empty or is used twice")
            raw, checksum = elements.encode(payloads.as_numpy(payload))
            file.write(raw)
            entries[encoded] = protos.BundleEntryProto(
                dtype=dtype.as_datatype_enum,
                shape={"dim": [{"size": size} for size in payload.shape]},
                offset=offset,
                size=len(raw),
                crc32c=checksum,
            )
            offset += len(raw)
    return entries


def _index_of(entries: dict[bytes, Any], shard_count: int) -> bytes:
    header = protos.BundleHeaderProto(num_shards=shard_count, version={"producer": VERSION})
    return table.encode(
        {key: row.SerializeToString() for key, row in {b"": header, **entries}.items()}
    )


def files_of(prefix: str) -> list[str]:
    """The files of a bundle, and any that a killed save left behind."""
    folder, stem = paths.dirname(prefix) or ".", paths.basename(prefix)
    names = files.listdir(folder) if files.isdir(folder) else []
    endings = [name.removeprefix(stem) for name in names if name.startswith(stem)]
    return [prefix + ending for ending in endings if _OWN_ENDING.fullmatch(ending)]


def delete_bundle(prefix: str) -> None:
    """The index goes first, so that a kill cannot leave one without its data."""
    _delete([index_path(prefix), *files_of(prefix)])


def _delete(unwanted: Iterable[str]) -> None:
    for path in unwanted:
        with contextlib.suppress(errors.NotFoundError):
            files.remove(path)
