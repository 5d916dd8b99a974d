"""RaggedTensor, tf.ragged, and ordinary functions on ragged tensors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from tools.fuzz.calls import Arguments, Code, call
from tools.fuzz.drawing import INDEX, WIDE, Draw
from tools.fuzz.table import Table

table = Table()
NUMBERS = (*WIDE, *INDEX)
ANY = (*NUMBERS, "bool", "string")


@dataclass
class Ragged:
    """Unpacks to the words of an expression, with its flat values as an input among them."""

    flat: np.ndarray
    lengths: list[list[int]]

    def __iter__(self) -> Any:
        yield Code("tf.RaggedTensor.from_nested_row_lengths(*()")
        yield self.flat
        yield Code(f"{self.lengths})")

    @property
    def ndim(self) -> int:
        return self.flat.ndim + len(self.lengths)

    @property
    def nrows(self) -> int:
        return len(self.lengths[0])

    def twin(self, d: Draw, dtype: str | None = None, values: Any = "finite") -> Ragged:
        kind = dtype or ("string" if self.flat.dtype == object else self.flat.dtype.name)
        return Ragged(d.array(kind, self.flat.shape, values), self.lengths)


def ragged(
    d: Draw, kinds: Any = ANY, depth: int = 0, inner: Any = None, nrows: int | None = None
) -> Ragged:
    count, lengths = d.size() if nrows is None else nrows, []
    for _ in range(depth or d.pick(1, 1, 2)):
        lengths.append([d.pick(2, 1, 0, 3) for _ in range(count)])
        count = sum(lengths[-1])
    inner = d.pick([], [], [2], [1], [2, 1]) if inner is None else inner
    dtype = kinds if isinstance(kinds, str) else d.pick(*kinds)
    return Ragged(d.array(dtype, [count, *inner], "finite"), lengths)


def dtype_of(x: Ragged) -> str:
    return "string" if x.flat.dtype == object else x.flat.dtype.name


def axis(d: Draw, x: Any, extra: int = 0) -> int:
    return d.axis(x, extra)


def alone(kinds: Any = ANY) -> Any:
    return lambda d: call(*ragged(d, kinds))


def method(name: str) -> str:
    return f"tf.RaggedTensor.{name}({{}})"


def add_methods(names: str, arguments: Any) -> None:
    for name in names.split():
        table.add(method(name), arguments)


add_methods("nrows row_starts row_limits nested_row_lengths nested_value_rowids", alone())
add_methods("to_sparse bounding_shape", alone())
add_methods("row_lengths", lambda d: call(*(x := ragged(d)), axis(d, x)))
add_methods("merge_dims", lambda d: call(*(x := ragged(d)), axis(d, x), axis(d, x)))


def padding(d: Draw) -> Arguments:
    x = ragged(d)
    default = d.pick(None, d.array(dtype_of(x), ()), d.array(dtype_of(x), x.flat.shape[1:]))
    outer = [d.pick(None, 0, 1, 2, 4) for _ in range(len(x.lengths) + 1)]
    inner = [d.pick(None, None, size, 3 * (default is None) or size) for size in x.flat.shape[1:]]
    return call(*x, default, shape=d.pick(None, outer + inner))


def from_dense(d: Draw) -> Arguments:
    x = d.array(d.pick(*NUMBERS), d.shape(2, 4), (0, 1)).round()
    if d.flag():
        return call(x, padding=d.pick(0, None), ragged_rank=d.pick(1, 1, 2))
    return call(x, lengths=[d.int(-1, 4) for _ in x])


def factory(convert: Any) -> Any:
    def arguments(d: Draw) -> Arguments:
        x = ragged(d, depth=1)
        given = np.array(convert(x.lengths[0]), d.pick(*INDEX))
        return call(x.flat, given + d.array(given.dtype.name, given.shape, (-1, 1)) * d.rarely())

    return arguments


add_methods("to_tensor", padding)
add_methods("from_tensor", from_dense)
add_methods("from_row_lengths", factory(list))
add_methods("from_row_splits", factory(lambda each: np.cumsum([0, *each])))
add_methods("from_row_starts", factory(lambda each: np.cumsum([0, *each])[:-1]))
add_methods("from_row_limits", factory(np.cumsum))
add_methods("from_value_rowids", factory(lambda each: np.arange(len(each)).repeat(each)))
add_methods("from_uniform_row_length", lambda d: call(*ragged(d), d.int(0, 3)))
table.add("tf.RaggedTensor.from_sparse(tf.RaggedTensor.to_sparse({}))", alone())


def keys(d: Draw) -> Arguments:
    def bound() -> Any:
        return d.pick(None, None, 0, 1, 2, -1, -2, 5)

    def key() -> Any:
        part = slice(bound(), bound(), d.pick(None, None, 1, 2, -1, -2))
        return d.pick(part, part, slice(None), d.int(-2, 2), None, Code("..."))

    x = ragged(d)
    drawn = [key() for _ in range(d.int(1, x.ndim))]
    return call(*x, tuple(k for i, k in enumerate(drawn) if k != "..." or k not in drawn[:i]))


def operands(kinds: Any) -> Any:
    def arguments(d: Draw) -> Arguments:
        x = ragged(d, kinds)
        sizes = [d.pick(x.nrows, 1), *[d.pick(1, 1, 1, 2)] * len(x.lengths), *x.flat.shape[1:]]
        dense = d.array(
            dtype_of(x), [d.pick(1, 2)] * d.rarely() + sizes[d.int(0, x.ndim) :], (1, 3)
        )
        other = d.pick([dense], [dense], x.twin(d, values=(1, 3)), ragged(d, dtype_of(x)))
        return call(*x, *other) if d.flag() else call(*other, *x)

    return arguments


add_methods("__getitem__", keys)
table.add("add multiply maximum less", operands(NUMBERS))
table.add("(lambda x, y: (x - y, x == y))({})", operands(NUMBERS))
table.add("abs negative square zeros_like size rank", alone(NUMBERS))


def reduction(kinds: Any) -> Any:
    def arguments(d: Draw) -> Arguments:
        x: Any = ragged(d, kinds)
        return call(*x, d.pick(None, axis(d, x), axis(d, x), d.axes(x)), keepdims=d.flag())

    return arguments


table.add("reduce_sum reduce_prod reduce_max reduce_min reduce_mean", reduction(NUMBERS))
table.add("reduce_variance reduce_std", reduction("float64"), "tf.math.", 1e3, gradients=False)
table.add("reduce_all reduce_any", reduction("bool"))
table.add("strings.reduce_join", reduction("string"))
table.add("nn.softmax", lambda d: call(*(x := ragged(d, WIDE)), axis(d, x)))
table.add("cumsum", lambda d: call(*(x := ragged(d, NUMBERS)), axis(d, x), d.flag(), d.flag()))
table.add(
    "unsorted_segment_sum unsorted_segment_max unsorted_segment_mean unsorted_segment_sqrt_n",
    lambda d: call(*(x := ragged(d, WIDE)), d.array("int32", [x.nrows], (0, 2)), 3),
    "tf.math.",
)


def several(extra: int) -> Any:
    def arguments(d: Draw) -> Arguments:
        x = ragged(d)
        inner = list(x.flat.shape[1:])
        same_rows = ragged(d, dtype_of(x), len(x.lengths), inner, x.nrows)
        dense = d.array(dtype_of(x), [x.nrows, *(d.size() for _ in x.lengths), *inner])
        return call([*x, *d.pick(x.twin(d), same_rows, [dense], [])], axis(d, x, extra))

    return arguments


def gathering(d: Draw) -> Arguments:
    x, places = ragged(d), ragged(d, "int32", inner=[])
    places = places.twin(d, values=(0, max(x.nrows - 1, 0)))
    if d.flag():
        return call(*x, *d.pick(places, [d.array("int32", d.shape(0, 2), (0, x.nrows - 1))]))
    return call(d.array("float32", [x.nrows + 1] * 2), *places, axis=d.pick(0, 1))


def batch_gathering(d: Draw) -> Arguments:
    x = ragged(d)
    lengths = [d.size() * bool(length) for length in x.lengths[0]]
    places = [d.int(0, n - 1) for n, k in zip(x.lengths[0], lengths, strict=True) for _ in range(k)]
    return call(*x, *Ragged(np.array(places, "int32"), [lengths]), batch_dims=1)


def coordinates(d: Draw) -> Arguments:
    x = ragged(d)
    valid = [[row, column] for row, n in enumerate(x.lengths[0]) for column in range(n)]
    picked = [d.pick(*valid) for _ in range(d.size())] if valid else []
    return call(*x, np.array(picked, "int32").reshape(-1, 2)[:, : d.pick(2, 1)])


def masking(d: Draw) -> Arguments:
    x = ragged(d)
    depth = d.int(0, len(x.lengths))
    count = sum(x.lengths[depth - 1]) if depth else x.nrows
    if d.flag():
        return call(*x, *Ragged(d.array("bool", [count]), x.lengths[:depth]))
    dense = d.array("float32", d.shape(1, 4))
    return call(dense, d.array("bool", dense.shape[: d.int(1, dense.ndim)]))


def matrices(d: Draw) -> Arguments:
    a = ragged(d, "float32", 1, [2])
    other: Any = [
        [d.array("float32", [a.nrows, 2, 3], "finite")],
        ragged(d, "float32", 1, [2], a.nrows),
    ]
    return call(*a, *other[flip := d.flag()], transpose_b=flip)


def literals(d: Draw) -> Arguments:
    def nested(depth: int) -> Any:
        return (
            [nested(depth - 1) for _ in range(d.pick(2, 2, 1, 0))] if depth else d.pick(1, 2, 2.5)
        )

    options = {"ragged_rank": d.pick(None, None, 0, 1, 2), "inner_shape": d.pick(None, None, (2,))}
    return call(nested(d.int(0, 3)), **options)


def ranges(d: Draw) -> Arguments:
    count = d.size()
    given = [d.array(d.pick(*NUMBERS), d.pick([], [count]), (-3, 5)) for _ in range(d.int(1, 3))]
    return call(*given)


def features(d: Draw) -> Arguments:
    count, words = d.size(), []
    for _ in range(d.int(1, 3)):
        x = ragged(d, ("string", "int64"), 1, [], count)
        words += d.pick(x, [d.array(dtype_of(x), [count, d.size()], "finite")])
    return call(words)


table.add("concat", several(0))
table.add("stack ragged.stack", several(1))
table.add(
    "ragged.stack", lambda d: call([d.array("int32", d.shape(n, n)) for n in [d.int(1, 2)] * 2])
)
table.add("tile", lambda d: call(*(x := ragged(d)), [d.pick(1, 2, 0) for _ in range(x.ndim)]))
table.add("reverse", lambda d: call(*(x := ragged(d)), [axis(d, x)]))
table.add("split", lambda d: call(*(x := ragged(d)), d.pick(1, 2, [1, -1], [1, 1]), axis(d, x)))
table.add("expand_dims", lambda d: call(*(x := ragged(d)), axis(d, x, 1)))
table.add("squeeze", lambda d: call(*(x := ragged(d)), [axis(d, x)]))
table.add("one_hot", lambda d: call(*(x := ragged(d, INDEX)), 3, axis=d.pick(None, axis(d, x, 1))))
table.add("gather", gathering)
table.add("gather", batch_gathering)
table.add("gather_nd", coordinates)
table.add("ragged.boolean_mask", masking)
table.add("where", alone("bool"))
table.add("where", lambda d: call(*(x := ragged(d)).twin(d, "bool"), *x, *x.twin(d)))
table.add("matmul", matrices)
table.add("ragged.constant", literals)
table.add("ragged.range", ranges, gradients=False)
table.add("ragged.cross ragged.cross_hashed", features)
table.add("tf.ragged.map_flat_values(tf.add, {})", lambda d: call(*(x := ragged(d)), *x.twin(d)))
table.add(
    "ragged.stack_dynamic_partitions dynamic_partition",
    lambda d: call(*(x := ragged(d)), d.array("int32", [x.nrows], (0, 2)), d.pick(3, 3, 2)),
)
table.add(
    "ragged.segment_ids_to_row_splits",
    lambda d: call(np.sort(d.array(d.pick(*INDEX), [d.size()], (0, 3))), d.pick(None, 5)),
)
table.add(
    "ragged.row_splits_to_segment_ids",
    lambda d: call(np.cumsum([0, *ragged(d).lengths[0]]), out_type=d.pick(None, Code("tf.int32"))),
)
table.add(
    "math.bincount sparse.bincount",
    lambda d: call(
        *ragged(d, INDEX, 1, []).twin(d, values=(0, 4)),
        axis=d.pick(0, -1),
        minlength=d.pick(None, 6),
        maxlength=d.pick(None, None, 3),
        binary_output=d.flag(),
    ),
)

table.excuse(r"None, keepdims=True", r"values: shape")
table.excuse(r"softmax.*\), (0|-[2-5])\)", "values: (a result|shape)")
table.excuse(r"tf\.(concat|stack|ragged\.stack)\(", "values: count")
table.excuse(r"tf\.split\(|tf\.one_hot\(.*axis=-", "values: (a result|ValueError)")
table.excuse(r"tf\.matmul\(", "gradients: type")
table.excuse(r"bincount\(.*\[\[\]\]", "values: a result")
table.excuse(r"(add|multiply|maximum|less|x - y).*np\.zeros", "values: (a result|shape)")
table.excuse(r"to_tensor\(.*shape=\[.*3\]", "values: a result")
table.excuse("add|multiply|maximum|less|x - y", "values: a result.*Last row partition")
table.excuse(r"ragged\.constant\(.*ragged_rank=(0|None), inner_shape=\(2,\)", "values")
table.excuse(r"ragged\.constant\(.*ragged_rank=0", "values: ValueError, not a result")
