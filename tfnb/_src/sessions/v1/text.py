"""Between bytes and str."""

from __future__ import annotations

from typing import Any


def as_bytes(bytes_or_text: Any, encoding: str = "utf-8") -> bytes:
    """Text encoded, or bytes as they are.

    >>> tf.compat.as_bytes("é")
    b'\\xc3\\xa9'
    """
    if isinstance(bytes_or_text, (bytes, bytearray)):
        return bytes(bytes_or_text)
    return as_text(bytes_or_text).encode(encoding)


def as_text(bytes_or_text: Any, encoding: str = "utf-8") -> str:
    """Bytes decoded, or text as it is."""
    if not isinstance(bytes_or_text, (bytes, str)):
        raise TypeError(f"Expected bytes or a string, not {bytes_or_text!r:.80}.")
    return bytes_or_text if isinstance(bytes_or_text, str) else bytes_or_text.decode(encoding)


def as_str_any(value: Any, encoding: str = "utf-8") -> str:
    """Bytes decoded, and anything else as `str` gives it."""
    return as_text(value, encoding) if isinstance(value, bytes) else str(value)
