"""Cases of one expression each, which are compared by their repr or their class of error."""

import re

# What the expressions may use. A case gets only the lines that it needs.
DEFINITIONS = {
    "collections": "import collections.abc",
    "copy": "import copy",
    "pickle": "import pickle",
    "namedtuple": "from collections import namedtuple",
    "Pair": "from collections import namedtuple; Pair = namedtuple('Pair', 'a b')",
    "Twin": "from collections import namedtuple; Twin = namedtuple('Twin', 'a b')",
    "c": "c = tf.constant(3.0)",
    "i": "i = tf.constant([1, 2])",
    "f": "f = tf.constant([1.0, 2.0])",
    "w": "w = tf.Variable(2.0)",
    "rows": "rows = tf.IndexedSlices(*map(tf.constant, ([1.0, 2.0], [1, 2], [3])))",
}


def one_liners(table, **more):
    """A function that adds a case to `table` for each line of a text."""
    definitions = DEFINITIONS | more

    def add_lines(text):
        for line in map(str.strip, text.strip().splitlines()):
            words = set(re.findall(r"\w+", line))
            needed = [source for name, source in definitions.items() if name in words]
            table.add("", "\n".join([*needed, f"repr(({line}))"]), traced=False)

    return add_lines
