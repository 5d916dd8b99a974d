"""Messages that come from files, and so may be damaged."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from tfnb._src.filesystem.failures import data_loss


@contextlib.contextmanager
def parsing(path: str) -> Iterator[None]:
    """Parsers say what is wrong with a ValueError. This adds the file, as a DataLossError."""
    try:
        yield
    except (ValueError, DecodeError, text_format.ParseError) as error:
        raise data_loss(path, f"{error!s:.500}") from None
    except RecursionError:
        raise data_loss(path, "it is nested too deeply") from None


def from_text(content: bytes, message: Any) -> Any:
    return text_format.Parse(content.decode("utf-8-sig"), message, allow_unknown_field=True)
