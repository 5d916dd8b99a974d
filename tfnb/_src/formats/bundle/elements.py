"""How the elements of one tensor lie in a data file.

Numbers are as in memory. Strings are all their lengths, a checksum of those, and all their bytes.
"""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DType
from tfnb._src.formats.bundle import varints
from tfnb._src.formats.checksums import masked_crc


def encode(array: np.ndarray) -> tuple[Any, int]:
    """The bytes, and their checksum."""
    flat = np.ascontiguousarray(array).reshape(-1)
    if flat.dtype != object:
        raw = flat.view(np.uint8)
        return raw.data, masked_crc(raw)
    lengths = list(map(len, flat))
    summed = _as_summed(lengths)
    rest = b"".join([struct.pack("<I", masked_crc(summed)), *flat])
    return varints.encode(*lengths) + rest, masked_crc(summed, rest)


def decode(raw: np.ndarray, checksum: int, dtype: DType, shape: Sequence[int]) -> np.ndarray:
    """The tensor in an array of bytes, whose memory it takes over."""
    count = math.prod(shape)
    if dtype is dtypes.string:
        return _strings(raw.tobytes(), checksum, count).reshape(shape)
    if len(raw) != count * dtype.size:
        raise ValueError(f"has {len(raw)} bytes, which is wrong for its shape {list(shape)}")
    _check(checksum, raw)
    return (raw != 0 if dtype.is_bool else raw.view(dtype.as_numpy_dtype)).reshape(shape)


def _strings(raw: bytes, checksum: int, count: int) -> np.ndarray:
    lengths, start = varints.decode(raw, 0, min(count, len(raw)))
    if start + 4 + sum(lengths) != len(raw):
        raise ValueError("has strings whose lengths do not add up")
    _check(checksum, _as_summed(lengths), raw[start:])
    bounds = itertools.pairwise(itertools.accumulate(lengths, initial=start + 4))
    return np.fromiter((raw[begin:end] for begin, end in bounds), object, count)


def _as_summed(lengths: Sequence[int]) -> bytes:
    """Checksums are of the lengths as fixed-size numbers, and not as they are stored."""
    return b"".join([n.to_bytes(8 if n >> 32 else 4, "little") for n in lengths])


def _check(checksum: int, *pieces: Any) -> None:
    if masked_crc(*pieces) != checksum:
        raise ValueError("does not match its checksum")
