"""Cases whose results are ragged or sparse. They are compared part by part, and by repr."""

import re

# What the expressions may use. `x` and `y` are inputs, so gradients reach them.
DEFINITIONS = {
    "R": "R = tf.RaggedTensor",
    "S": "S = tf.strings",
    "rt": "rt = tf.RaggedTensor.from_row_lengths(x, [3, 0, 2, 1])",
    "deep": "deep = tf.RaggedTensor.from_nested_row_lengths(x, [[2, 0, 2], [3, 0, 2, 1]])",
    "wide": "wide = tf.RaggedTensor.from_row_lengths(tf.reshape(x, [3, 2]), [2, 0, 1])",
    "ids": "ids = tf.ragged.constant([[2, 0, 2], [], [1]])",
    "words": "words = tf.ragged.constant([['To', 'be or'], [], ['é!']])",
    "st": "st = tf.SparseTensor([[0, 0], [0, 2], [0, 3], [2, 1], [2, 2], [3, 0]], x, [4, 4])",
    "other": "other = tf.SparseTensor([[0, 2], [1, 1], [3, 0]], y, [4, 4])",
}
# With x and y as they are, gradients come back as IndexedSlices in one runtime or the other.
_DENSE_GRADIENT = "{0} = {0} * 1"


def composite_cases(table, x, y, **more):
    """A function that adds a case for each line of a text."""
    definitions = DEFINITIONS | more

    def add_lines(text, ops="", as_text=False, **options):
        for line in map(str.strip, text.strip().splitlines()):
            words = set(re.findall(r"(?<![.\w])\w+", line))
            lines = [source for name, source in definitions.items() if name in words]
            words |= set(re.findall(r"\w+", " ".join(lines)))
            inputs = {name: value for name, value in (("x", x), ("y", y)) if name in words}
            if as_text:
                table.add(ops, "\n".join([*lines, f"repr(({line}))"]), traced=False, **inputs)
                continue
            lines = [*map(_DENSE_GRADIENT.format, inputs), *lines]
            source = "\n".join([*lines, f"tf.nest.flatten(({line}), True)"])
            table.add(ops, source, any_rank=False, **options, **inputs)

    return add_lines
