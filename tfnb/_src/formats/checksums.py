"""The checksum that all of TensorFlow's files use."""

from __future__ import annotations

from typing import Any

import google_crc32c


def masked_crc(*pieces: Any) -> int:
    """The CRC-32C of some bytes, scrambled because files hold checksums of their checksums."""
    crc = 0
    for piece in pieces:
        crc = google_crc32c.extend(crc, piece)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
