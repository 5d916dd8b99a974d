"""A partitioned variable is saved in slices. Each has a row of the index, under a key made here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

_WHOLE_AXIS = -1


def _extents(piece: Any) -> list[tuple[int, int]]:
    return [(e.start, e.length if e.HasField("length") else _WHOLE_AXIS) for e in piece.extent]


def key_of(name: bytes, piece: Any) -> bytes:
    """The name and the extents, in a code whose bytes sort as its values do."""
    escapes = {0x00: b"\x00\xff", 0xFF: b"\xff\x00"}
    escaped = b"".join(escapes.get(byte, bytes([byte])) for byte in name)
    rank = bytes([1, len(piece.extent)]) if piece.extent else b"\0"
    numbers = b"".join(_signed(number) for extent in _extents(piece) for number in extent)
    return b"\0" + escaped + b"\0\1" + rank + numbers


def _signed(number: int) -> bytes:
    """Two's complement in as few bytes as leave room to flip one leading bit for each byte."""
    size = (~number if number < 0 else number).bit_length() // 7 + 1
    flipped = ((1 << size) - 1) << (7 * size)
    return ((number % (1 << 8 * size)) ^ flipped).to_bytes(size, "big")


def places_of(pieces: Sequence[Any], shape: Sequence[int]) -> list[tuple[slice, ...]]:
    """Where each slice goes in the whole tensor."""
    places = []
    for piece in pieces:
        if len(piece.extent) != len(shape):
            raise ValueError("has a slice of another rank")
        place = tuple(
            slice(start, size if length == _WHOLE_AXIS else start + length)
            for (start, length), size in zip(_extents(piece), shape, strict=True)
        )
        if not all(0 <= s.start <= s.stop <= size for s, size in zip(place, shape, strict=True)):
            raise ValueError("has a slice that lies outside it")
        places.append(place)
    if sum(math.prod(sizes_of(place)) for place in places) != math.prod(shape):
        raise ValueError("has slices that do not add up to it")
    return places


def sizes_of(place: Sequence[slice]) -> list[int]:
    return [each.stop - each.start for each in place]
