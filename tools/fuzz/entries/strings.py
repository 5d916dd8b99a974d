"""tf.strings."""

from __future__ import annotations

from typing import Any

import numpy as np

from tools.fuzz.calls import Arguments, call
from tools.fuzz.drawing import DATA, INDEX, NUMERIC, Draw
from tools.fuzz.entries.ragged import Ragged, ragged
from tools.fuzz.table import Table

table = Table()
_PIECES = "a|b|A|ab| |  |,|.|1|\n|\t|é|É|ß|語|😊|\0|longer piece".encode().split(b"|")
_BROKEN = [b"\xff", b"\xe4\xb8", b"\x80"]
_NUMBERS = b"1|-2|+3| 4 |0.5|1e3|.5|inf|nan|0x1p3|007|4294967295|2147483648||x|1 2|1e|-0"
_PATTERNS = r"a a* b*? . ^ $ \b (a)(b)? [[:punct:]] \s+ \w+ \pL (?i)É a|b| [^a] ("
_ENCODINGS = ("UTF-8", "UTF-8", "UTF-16-BE", "UTF-32-BE")
_POLICIES = ("replace", "replace", "ignore", "strict")


def texts(d: Draw, shape: Any = None, broken: bool = False) -> np.ndarray:
    shape = d.shape(0, 3) if shape is None else shape
    pieces = np.array(_PIECES + _BROKEN * broken, object)
    picks = d.array("int32", [*shape, 4], (0, len(pieces) + 5))
    words = np.append(pieces, [b""] * 6).astype(object)[picks].reshape(-1, 4)
    return np.array([b"".join(row) for row in words], object).reshape(shape)


def any_texts(d: Draw, broken: bool = False) -> Any:
    if d.int(0, 3):
        return [texts(d, None, broken)]
    x = ragged(d, "string", inner=[])
    return Ragged(texts(d, x.flat.shape, broken), x.lengths)


def add(names: str, arguments: Any) -> None:
    table.add(names, arguments, "tf.strings.")


def formatting(d: Draw) -> Arguments:
    x = d.tensor(DATA, d.shape(0, 1))
    options = {"width": d.pick(-1, 0, 9), "fill": d.pick("", "", "0", " ", "+", "-")}
    if x.dtype.kind in "fcV" or d.rarely():
        options |= {"precision": d.pick(-1, 0, 2), d.pick("scientific", "shortest"): d.flag()}
    return call(x, **options)


def parts(d: Draw) -> Arguments:
    x = texts(d, d.shape(0, 2))
    shape, dtype = d.pick((), x.shape), d.pick(*INDEX)
    bounds = d.array(dtype, shape, (-2, 2)), d.array(dtype, shape, (0, 4))
    return call(x, *bounds, unit=d.pick("BYTE", "UTF8_CHAR"))


def runs(d: Draw) -> Arguments:
    pads = d.pick(None, "_", ("<", ">"))
    options = {"pad_values": pads, "padding_width": pads and d.pick(None, 1, 2)}
    return call(
        *any_texts(d), d.pick(1, 2, 3, [1, 3]), preserve_short_sequences=d.flag(), **options
    )


def points(d: Draw) -> Arguments:
    known = np.array([97, 0, 233, 0x8A9E, 0x1F60A, 98, 99, 0xD800, -1, 0x110000], "int32")
    x = ragged(d, "int32").twin(d, values=(0, 9))
    given = d.pick(
        Ragged(known[x.flat], x.lengths), [known[d.array("int32", d.shape(1, 3), (0, 9))]]
    )
    return call(*given, d.pick(*_ENCODINGS), d.pick(*_POLICIES), d.pick(0xFFFD, 63))


def decoding(d: Draw) -> Arguments:
    return call(
        *any_texts(d, True), d.pick(*_ENCODINGS[:3]), d.pick(*_POLICIES), d.pick(0xFFFD, 63)
    )


def joining(d: Draw) -> Arguments:
    x = texts(d)
    return call(x, d.pick(None, d.axis(x), d.axes(x)), d.flag(), d.pick("", ", "))


def segments(d: Draw) -> Arguments:
    x = texts(d, d.shape(1, 3))
    return call(x, d.indices(x.shape[: d.int(1, x.ndim)], 3), 3, d.pick("", "-"))


def numbers(d: Draw) -> Arguments:
    kinds = ("float32", "float64", "int32", "int64", "uint32", "uint64")
    return call(
        np.array([d.pick(*_NUMBERS.split(b"|")) for _ in range(d.int(1, 2))], object),
        d.tf_dtype(kinds),
    )


add("as_string", formatting)
add("to_number", numbers)
add("strip bytes_split", lambda d: call(*any_texts(d, True)))
add("lower upper", lambda d: call(*any_texts(d), d.pick("", "utf-8")))
add("length", lambda d: call(*any_texts(d, True), d.pick("BYTE", "UTF8_CHAR")))
add("substr", parts)
add("split", lambda d: call(*any_texts(d), d.pick(None, " ", ",", "ab", ""), d.pick(-1, -1, 0, 1)))
add("join", lambda d: call([x := texts(d), texts(d, d.pick((), x.shape, None))], d.pick("", "é")))
add("reduce_join", joining)
add("unsorted_segment_join", segments)
add("ngrams", runs)
add(
    "regex_full_match", lambda d: call(*any_texts(d), d.pick(*_PATTERNS.split()) + d.pick("", ".*"))
)
add(
    "regex_replace",
    lambda d: call(
        *any_texts(d), d.pick(*_PATTERNS.split()), d.pick("", "-", r"<\0>", "\\\\"), d.flag()
    ),
)
add("to_hash_bucket to_hash_bucket_fast", lambda d: call(*any_texts(d, True), d.pick(7, 2**62, 0)))
add("to_hash_bucket_strong", lambda d: call(*any_texts(d, True), 2**62, [d.int(-5, 2**62), 7]))
add("unicode_decode unicode_decode_with_offsets", decoding)
add("unicode_split unicode_split_with_offsets", decoding)
add("unicode_encode", points)
add(
    "unicode_transcode",
    lambda d: call(
        *any_texts(d, True), d.pick("UTF-8", "latin1"), d.pick(*_ENCODINGS), d.pick(*_POLICIES)
    ),
)
add("unicode_script", lambda d: call(d.array("int32", d.shape(0, 2), (-3, 0x52F))))
add(
    "format",
    lambda d: call("x = {}", [*d.pick(ragged(d), [d.tensor(DATA)])], summarize=d.pick(3, 1, -1)),
)
table.add("fingerprint", lambda d: call(d.pick(texts(d), d.tensor(NUMERIC))))

table.excuse(r"(lower|upper)\(.*'utf-8'.*\\x00", "values: numbers")
table.excuse(
    r"(unicode_encode|format|ngrams|fingerprint)\(.*np\.zeros", "values: (a result|numbers|shape)"
)
table.excuse(r"format\(.*complex", "values: numbers")
