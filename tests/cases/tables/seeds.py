"""Which numbers stateful ops draw. Each case sets the seed itself, so that it can be run again."""

import textwrap

from tests.cases.table import Table, floats

table = Table()


def add(source, seed=7, **inputs):
    *statements, last = textwrap.dedent(source).strip().splitlines()
    lines = [
        f"tf.random.set_seed({seed})",
        "uniform, normal = tf.random.uniform, tf.random.normal",
        *statements,
        f"drawn = {last}",
        "tf.random.set_seed(None)",
        f"drawn  # {last}",
    ]
    table.add("", "\n".join(lines), traced=False, **inputs)


for seed in (None, 0, 7, -1, 2**35):
    add("[uniform([2], seed=s) for s in (0, 1, 1, -3, 2**40)]", seed)
for seed in (0, 7, -1, 2**35):
    add("uniform([2]), uniform([2], seed=1), normal([3]), uniform([2])", seed)
add("uniform([3], seed=1), uniform([1], seed=1), normal([2], seed=1), uniform([1], seed=1)")
add("[uniform([2], dtype=dtype, seed=1) for dtype in ('float32', 'float64', 'float32')]")
for function in ("uniform", "normal", "truncated_normal"):
    for dtype in ("float16", "bfloat16", "float32", "float64"):
        add(f"[tf.random.{function}([n], -1, 2, tf.{dtype}, seed=1) for n in (21, 0, 3)]")
for dtype in ("int32", "int64"):
    add(f"[uniform([n], -5, 1000, tf.{dtype}, seed=1) for n in (5, 2)]")
add("[tf.random.shuffle(tf.range(n), seed=1) for n in (30, 1, 5, 6, 9)]")
add("tf.random.shuffle(['a', 'b', 'c', 'd']), tf.random.shuffle([[1, 2], [3, 4], [5, 6]])")
for dtype in ("float32", "float64"):
    add(
        "[tf.random.categorical(x, n, seed=1) for n in (5, 6)]",
        x=floats(2, 3, dtype=dtype),
        smooth=False,
    )
add("normal([2, 3], mean, stddev, mean.dtype)", mean=floats(3), stddev=floats(2, 1))
add("tf.random_normal_initializer()([3]), tf.random_uniform_initializer()([3])")

for arguments in (
    "0.4",
    "0.5, [4, 1]",
    "0.5, [1, None]",
    "0.5, [None]",
    "tf.constant(0.25, x.dtype), seed=3",
):
    add(f"tf.nn.dropout(x, {arguments})", x=floats(4, 3, dtype="float64"))
add("tf.nn.dropout(x, 0.0), tf.nn.dropout(x, 0.5)", x=floats(6, dtype="float64"))

add("""
    f = tf.function(lambda: (uniform([1]), uniform([1], seed=5), normal([1]), uniform([1])))
    f(), f(), uniform([1])
""")
add("""
    def draw():
        return uniform([1], seed=1), uniform([1], seed=1)
    f, g = tf.function(draw), tf.function(draw)
    f(), f(), g(), uniform([1], seed=1), f()
""")
add("""
    f = tf.function(lambda: uniform([1]))
    before = f(), f()
    tf.random.set_seed(8)
    before, f()
""")
add(
    """
    @tf.function
    def f():
        tf.random.set_seed(3)
        return uniform([1]), uniform([1])
    f(), f(), uniform([1], seed=1)
    """,
    seed=None,
)
add("""
    @tf.function
    def f(n):
        total = uniform([1])
        for _ in tf.range(n):
            total = total + uniform([1])
        return total, tf.cond(n > 2, lambda: normal([1]), lambda: uniform([1]))
    f(tf.constant(3)), f(tf.constant(2))
""")
add(
    """
    f = tf.function(lambda x: tf.nn.dropout(x, 0.5))
    f(x), f(x)
    """,
    x=floats(8, dtype="float64"),
)
