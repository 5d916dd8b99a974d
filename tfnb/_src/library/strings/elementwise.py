"""Functions of each string by itself. All take ragged tensors too."""

from __future__ import annotations

from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.overloading import overloadable
from tfnb._src.core.tensor import Tensor
from tfnb._src.ops.strings import editing, formatting, hashing, patterns


@overloadable
def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Each number as text. Floats get six decimals, unless told otherwise.

    >>> tf.strings.as_string([3.14159, 2.0], precision=2).numpy()
    array([b'3.14', b'2.00'], dtype=object)
    """
    options = {"precision": precision, "scientific": scientific, "shortest": shortest}
    return formatting.AsString(input, **options, width=width, fill=fill, name=name)


@overloadable
def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """The number that each string spells.

    >>> tf.strings.to_number(["1.5", " -2 "]).numpy()
    array([ 1.5, -2. ], dtype=float32)
    """
    return formatting.StringToNumber(input, out_type=out_type, name=name)


@overloadable
def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """The length of each string in bytes, or with "UTF8_CHAR" in characters.

    >>> int(tf.strings.length("né")), int(tf.strings.length("né", "UTF8_CHAR"))
    (3, 2)
    """
    return editing.StringLength(input, unit=unit, name=name)


@overloadable
def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """In lower case. Only ASCII letters change, unless `encoding` is "utf-8".

    >>> tf.strings.lower("Tensor").numpy()
    b'tensor'
    """
    return editing.StringLower(input, encoding=encoding, name=name)


@overloadable
def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """In upper case. Only ASCII letters change, unless `encoding` is "utf-8".

    >>> tf.strings.upper("Tensor").numpy()
    b'TENSOR'
    """
    return editing.StringUpper(input, encoding=encoding, name=name)


@overloadable
def strip(input: Any, name: str | None = None) -> Tensor:
    """Without the white space at its ends.

    >>> tf.strings.strip("  a b ").numpy()
    b'a b'
    """
    return editing.StringStrip(input, name=name)


@overloadable
def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """At most `len` bytes or characters from `pos` on. A negative `pos` counts from the end.

    >>> tf.strings.substr(["tensor", "flow"], -3, 2).numpy()
    array([b'so', b'lo'], dtype=object)
    """
    return editing.Substr(input, pos, len, unit=unit, name=name)


@overloadable
def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Tensor:
    """Whether a pattern, in RE2's syntax, matches the whole of each string.

    >>> tf.strings.regex_full_match(["a1", "a1b"], "[a-z][0-9]").numpy()
    array([ True, False])
    """
    return patterns.RegexFullMatch(input, pattern, name=name)


@overloadable
def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Tensor:
    r"""Replaces the matches of a pattern in RE2's syntax. In `rewrite`, `\1` is the first group.

    >>> tf.strings.regex_replace("Hi, you!", "([[:punct:]])", r" \1").numpy()
    b'Hi , you !'
    """
    return patterns.RegexReplace(input, pattern, rewrite, replace_global=replace_global, name=name)


@overloadable
def to_hash_bucket(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """A bucket for each string, by an older hash than `to_hash_bucket_fast` has.

    >>> tf.strings.to_hash_bucket(["", "a"], 1000).numpy()
    array([899, 868])
    """
    return hashing.StringToHashBucket(input, num_buckets=int(num_buckets), name=name)


@overloadable
def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """A bucket for each string, the same in every process and on every machine.

    >>> tf.strings.to_hash_bucket_fast(["", "a"], 16).numpy()
    array([15,  3])
    """
    return hashing.StringToHashBucketFast(input, num_buckets=int(num_buckets), name=name)


@overloadable
def to_hash_bucket_strong(
    input: Any, num_buckets: int, key: Any, name: str | None = None
) -> Tensor:
    """A bucket for each string, which cannot be foreseen without the two integers of `key`.

    >>> tf.strings.to_hash_bucket_strong(["", "a"], 16, key=[1, 2]).numpy()
    array([11,  6])
    """
    if not isinstance(key, (list, tuple)):
        raise TypeError(f"`key` must be a list of two integers, not {key!r}.")
    return hashing.StringToHashBucketStrong(input, num_buckets=int(num_buckets), key=key, name=name)


def fingerprint(data: Any, method: Any = "farmhash64", name: str | None = None) -> Tensor:
    """Eight bytes that identify each row of a tensor.

    >>> tf.fingerprint(["a"]).numpy().tolist()
    [[227, 117, 223, 182, 101, 66, 69, 179]]
    """
    return hashing.Fingerprint(convert_to_tensor(data), method, name=name)
