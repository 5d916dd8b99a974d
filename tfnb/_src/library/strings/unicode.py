"""Strings as Unicode characters.

`errors` says what becomes of bad input: "replace" it by `replacement_char`, "ignore" it, or be
"strict" and raise an error.
"""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.library import arrays
from tfnb._src.library.strings.joining import with_pieces
from tfnb._src.ops.strings.scripts import UnicodeScript
from tfnb._src.ops.strings.unicode import (
    REPLACEMENT,
    UnicodeDecodeWithOffsets,
    UnicodeEncode,
    UnicodeTranscode,
)
from tfnb._src.values.index_math import size_at
from tfnb._src.values.ragged import rows
from tfnb._src.values.ragged.partition import RowPartition


def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The code points of each string, and the byte at which each starts.

    >>> tf.strings.unicode_decode_with_offsets(["ét"], "UTF-8")
    (<tf.RaggedTensor [[233, 116]]>, <tf.RaggedTensor [[0, 2]]>)
    """

    def cut(vector: Tensor) -> tuple[Any, ...]:
        splits, *both = UnicodeDecodeWithOffsets(
            vector,
            input_encoding=input_encoding,
            errors=errors,
            replacement_char=replacement_char,
            replace_control_characters=replace_control_characters,
            name=name,
        )
        partition = RowPartition(splits)
        return tuple(rows.partitioned(values, partition) for values in both)

    return with_pieces(input, cut)


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """The code points of each string, along a new, ragged axis.

    >>> tf.strings.unicode_decode(["ét", "a"], "UTF-8")
    <tf.RaggedTensor [[233, 116], [97]]>
    """
    options = errors, replacement_char, replace_control_characters, name
    return unicode_decode_with_offsets(input, input_encoding, *options)[0]


def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    """A string of the code points along the last axis, in "UTF-8", "UTF-16-BE" or "UTF-32-BE".

    >>> tf.strings.unicode_encode([72, 105], "UTF-8").numpy()
    b'Hi'
    """
    x = rows.as_rows(input, dtype_hint=dtypes.int32)
    flat = rows.flat_values(x)
    rank = rows.known_rank(flat, "unicode_encode")
    if rank == 0:
        raise ValueError("`input` cannot be a scalar.")

    def encoded(ragged: Any) -> Tensor:
        options: dict[str, Any] = {
            "errors": errors,
            "replacement_char": replacement_char,
            "name": name,
        }
        return UnicodeEncode(
            ragged.values, ragged.row_splits, output_encoding=output_encoding, **options
        )

    if rows.is_ragged(x) and rank == 1:
        *outer, last = rows.partitions(x)
        return rows.partitioned(encoded(rows.partitioned(flat, last)), *outer)
    matrix = rows.merge_dims(flat, 0, rank - 2) if rank > 1 else arrays.expand_dims(flat, 0)
    strings = encoded(rows.with_ragged_rank(matrix, 1))
    sizes = [size_at(flat, axis) for axis in range(rank - 1)]
    return rows.partitioned(rows.grouped(strings, sizes), *rows.partitions(x))


def unicode_split_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The characters of each string, and the byte at which each starts."""
    points, starts = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
    alone = arrays.expand_dims(rows.flat_values(points), 1)
    characters = unicode_encode(alone, input_encoding, errors, replacement_char, name)
    return rows.partitioned(characters, *rows.partitions(points)), starts


def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    name: str | None = None,
) -> Any:
    r"""Splits each string into its characters.

    >>> tf.strings.unicode_split("ét", "UTF-8").numpy()
    array([b'\xc3\xa9', b't'], dtype=object)
    """
    return unicode_split_with_offsets(input, input_encoding, errors, replacement_char, name)[0]


@overloadable
def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    r"""Each string in another encoding.

    >>> tf.strings.unicode_transcode(b"\xe9", "latin-1", "UTF-8").numpy()
    b'\xc3\xa9'
    """
    return UnicodeTranscode(
        input,
        input_encoding=input_encoding,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )


@overloadable
def unicode_script(input: Any, name: str | None = None) -> Tensor:
    """The writing system of each code point, as one of ICU's UScriptCode numbers.

    >>> tf.strings.unicode_script([ord("a"), ord("я"), ord("1")]).numpy()
    array([25,  8,  0], dtype=int32)
    """
    return UnicodeScript(input, name=name)
