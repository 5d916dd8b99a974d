import numpy as np

from tests.cases.composites import composite_cases
from tests.cases.table import Table, floats

table = Table()
add = composite_cases(table, floats(6), floats(3))
TEXTS = [["To be, or  not", " É語😊 "], ["", "a,b,"]]
BROKEN = [b"a\xff\xe4\xb8b", b"\x01\xc3\xa9", b""]

for ops, source in {
    "StringLength": "S.length(x), S.length(x, 'UTF8_CHAR')",
    "StringLower": "S.lower(x), S.lower(x, 'utf-8')",
    "StringUpper": "S.upper(x), S.upper(x, 'utf-8')",
    "StringStrip": "S.strip(x)",
    "Substr": "S.substr(x, 0, 3), S.substr(x[0], [1, -2], [2, 1], 'UTF8_CHAR')",
    "StringJoin": "S.join([x, '!', x], '-')",
    "ReduceJoin": "S.reduce_join(x), S.reduce_join(x, [0, 1], True, '|'), S.reduce_join(x, 0)",
    "UnsortedSegmentJoin": "S.unsorted_segment_join(x, [2, 2], 3, '+')",
    "StringSplitV2": "S.split(x), S.split(x, ',', 1), S.split(x, maxsplit=1), S.split(x[0, 0])",
    "StringSplit": "S.bytes_split(x)",
    "StringNGrams": "S.ngrams(S.split(x), [1, 3], pad_values=('<', '>')), S.ngrams(x, 2)",
    "RegexFullMatch": r"S.regex_full_match(x, tf.identity(r'.*\pL.'))",
    "RegexReplace": r"[S.regex_replace(x, p, r'<\0>') for p in ('b*', '[[:punct:]]', '^.', '')]",
    "StringToHashBucket": "S.to_hash_bucket(x, 2**62)",
    "StringToHashBucketFast": "S.to_hash_bucket_fast(x, 2**62)",
    "StringToHashBucketStrong": "S.to_hash_bucket_strong(x, 2**62, [1, -2])",
    "Fingerprint": "tf.fingerprint(x), tf.fingerprint(x[0]), tf.fingerprint(S.length(x))",
    "UnicodeDecodeWithOffsets": "S.unicode_decode_with_offsets(x, 'UTF-8')",
    "UnicodeEncode": "S.unicode_split(x, 'UTF-8')",
    "UnicodeTranscode": "S.unicode_transcode(x, 'UTF-8', 'UTF-16-BE')",
    "UnicodeScript": "S.unicode_script(S.unicode_decode(x, 'UTF-8'))",
}.items():
    table.add(ops, f"S = tf.strings\ntf.nest.flatten(({source}), True)", x=TEXTS, any_rank=False)

for options in ("'UTF-8'", "'UTF-8', 'ignore', 63, True", "'UTF-8', 'strict'", "'UTF-16'", "'no'"):
    source = f"tf.nest.flatten(tf.strings.unicode_decode_with_offsets(x, {options}), True)"
    table.add("", source, x=BROKEN, any_rank=False)

for options in ("", "2", "scientific=True", "shortest=True", "1, width=7, fill='0'", "fill='x'"):
    table.add("AsString", f"tf.as_string(x, {options})", x=[1.5, -1e-7, np.inf], smooth=False)
for x in ([True], [7, -3], np.array([1 + 2j], "complex64"), ["a"]):
    table.add("AsString", "tf.strings.as_string(x, width=4)", x=x)
for x in ([" 1 ", "-3"], ["1e3", "0x10", "inf"], ["1_0"], [""], ["3000000000"]):
    for dtype in ("float32", "int32"):
        table.add("StringToNumber", f"tf.strings.to_number(x, tf.{dtype})", x=x)

add(r"""
    S.length(words), S.upper(words), S.split(words), S.join([words, words]), S.substr(words, 0, 1)
    S.reduce_join(words, 1, separator=" "), S.reduce_join(words), S.as_string(ids)
    S.ngrams(words, 3, preserve_short_sequences=True), S.split(" a b", maxsplit=0)
    S.unicode_encode(ids + 97, "UTF-32-BE"), S.unicode_encode([[97, 0xD800, -1]], "UTF-8", "ignore")
    S.regex_replace("aXbX", "(?i)(x)", r"\\\1", False), S.regex_full_match("a" * 99, "(a*)*b")
    S.regex_replace("a", "(?<=a)", "")
    S.substr("abc", 4, 1)
    [S.substr(["abc", "defgh"], p, n) for p in (-3, -2, 0, 3) for n in (-1, 0, 1, 2, 9)]
    S.substr(["abcd", "ab"], -3, 1)
    S.format("{} and {}", (x, ids.values), summarize=1)
    S.format("{} and {}", [x])
""")
