"""tf.sparse."""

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
class Sparse:
    """Unpacks to the words of an expression, with its values as an input among them."""

    indices: np.ndarray
    values: np.ndarray
    shape: list[int]

    def __iter__(self) -> Any:
        empty = f"np.zeros([0, {self.ndim}], 'int64')"
        yield Code(f"tf.SparseTensor({self.indices.tolist() or empty}")
        yield self.values
        yield Code(f"{self.shape})")

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> str:
        return "string" if self.values.dtype == object else self.values.dtype.name


def sparse(d: Draw, kinds: Any = ANY, shape: Any = None, values: Any = "finite") -> Sparse:
    shape = d.shape(1, 3) if shape is None else shape
    indices = np.argwhere(d.array("bool", shape))
    dtype = kinds if isinstance(kinds, str) else d.pick(*kinds)
    return Sparse(indices, d.array(dtype, [len(indices)], values), shape)


def shuffled(d: Draw) -> Sparse:
    x = sparse(d)
    return Sparse(x.indices[::-1], x.values, x.shape) if d.flag() else x


def axis(d: Draw, x: Any, extra: int = 0) -> int:
    return d.axis(x, extra)


def add(names: str, arguments: Any, **options: Any) -> None:
    table.add(names, arguments, "tf.sparse.", **options)


def pair(d: Draw) -> Arguments:
    x = sparse(d, NUMBERS)
    return call(*x, *sparse(d, x.dtype, None if d.rarely() else x.shape))


def with_dense(d: Draw) -> Arguments:
    x = sparse(d, NUMBERS)
    shape = [d.pick(size, size, size, 1) for size in x.shape[d.pick(0, 0, 1) :]]
    return call(*x, d.array(x.dtype, shape, (1, 4)))


def joining(d: Draw) -> Arguments:
    x = sparse(d)
    along = axis(d, x)
    shape = [d.size() if i == along % x.ndim or d.rarely() else n for i, n in enumerate(x.shape)]
    return call(along, [*x, *sparse(d, x.dtype, shape)], d.flag())


def reshaping(d: Draw) -> Arguments:
    x = sparse(d)
    return call(*x, d.pick([-1], x.shape[::-1], [-1, x.shape[0]], [2, -1], [1, *x.shape], [3]))


def reduction(d: Draw) -> Arguments:
    x: Any = sparse(d, NUMBERS)
    axes = d.pick(None, axis(d, x), d.axes(x) or None)
    return call(*x, axes, keepdims=d.flag(), output_is_sparse=d.flag())


def product(d: Draw) -> Arguments:
    m, k, n, flips = d.size(), d.size(), d.size(), (d.flag(), d.flag())
    shapes = [m, k][:: -1 if flips[0] else 1], [k + d.rarely(), n][:: -1 if flips[1] else 1]
    dtype, side = d.pick(*WIDE, "complex64", "int32"), d.int(0, 1)
    both = [
        sparse(d, dtype, s) if i == side else [d.array(dtype, s, "finite")]
        for i, s in enumerate(shapes)
    ]
    return call(*both[0], *both[1], *flips)


def segments(d: Draw) -> Arguments:
    data, count = d.array(d.pick(*WIDE), d.shape(1, 3, empty=False), "finite"), d.size()
    ids = np.sort(d.array("int32", [count], (0, 3)))
    return call(data, d.array("int32", [count], (0, len(data) - 1)), ids, d.pick(None, 5, 3))


def bags(d: Draw) -> Arguments:
    ids = sparse(d, "int64", d.shape(2, 2, empty=False), (0, 3))
    weights = Sparse(ids.indices, d.array("float32", ids.values.shape, (-1, 3)), ids.shape)
    table = d.array("float32", [4, 2], "finite")
    return call(table, *ids, *d.pick([None], weights), d.pick("sum", "mean", "sqrtn"))


def features(d: Draw) -> Arguments:
    count, words = d.size(), []
    for _ in range(d.int(1, 3)):
        x = sparse(d, ("string", "int64", "int32"), [count, d.size()])
        words += d.pick(x, [d.array(x.dtype, x.shape, "finite")])
    return call(words)


def sequences(d: Draw) -> Arguments:
    shape = d.shape(2, 3, empty=False)
    x = sparse(d, ("int32", "string"), shape, (0, 2))
    return call(*x, *sparse(d, x.dtype, [*shape[:-1], d.size()], (0, 2)), d.flag())


add("from_dense", lambda d: call(d.array(d.pick(*ANY), d.shape(1, 3), (0, 2))))
add("to_dense", lambda d: call(*(x := shuffled(d)), d.pick(None, d.array(x.dtype, ())), d.flag()))
add("reorder", lambda d: call(*shuffled(d)))
add("transpose", lambda d: call(*(x := sparse(d)), d.pick(None, d.permutation(x.ndim)[: x.ndim])))
add("reshape", reshaping)
add("expand_dims", lambda d: call(*(x := sparse(d)), d.pick(None, d.int(-x.ndim, x.ndim))))
add("concat", joining)
add("split", lambda d: call(*(x := sparse(d)), d.int(1, 3), axis(d, x)))
add("slice", lambda d: call(*(x := sparse(d)), *([d.int(0, 3) for _ in x.shape] for _ in "ab")))
add("retain", lambda d: call(*(x := sparse(d)), d.array("bool", x.values.shape)))
add("reset_shape", lambda d: call(*(x := sparse(d)), d.pick(None, [d.int(2, 5)] * x.ndim)))
add("fill_empty_rows", lambda d: call(*(x := shuffled(d)), d.array(x.dtype, ())))
add("to_indicator", lambda d: call(*sparse(d, INDEX, values=(0, 3)), d.pick(4, 4, 3)))
add("eye", lambda d: call(d.size(), d.pick(None, d.size()), d.tf_dtype(NUMBERS)))
add("add maximum minimum", pair)
add("add", with_dense)
table.add("tf.sparse.add({}, threshold=2)", pair)
table.add("(lambda x, y: (x * y, x / y))({})", with_dense)
table.add("tf.sparse.map_values(tf.add, {})", pair)
table.add("abs negative square sign shape size rank", lambda d: call(*sparse(d, NUMBERS)))
add("reduce_sum reduce_max", reduction)
add("softmax", lambda d: call(*sparse(d, WIDE)))
add("sparse_dense_matmul", product)
add("segment_sum segment_mean segment_sqrt_n", segments)
add("cross cross_hashed", features)
table.add("embedding_lookup_sparse safe_embedding_lookup_sparse", bags, "tf.nn.", tolerance=10)
table.add("edit_distance", sequences)
table.add(
    "math.bincount sparse.bincount",
    lambda d: call(*sparse(d, INDEX, d.shape(1, 2), (0, 4)), axis=d.pick(0, -1)),
)

table.excuse(r"sparse\.concat", "gradients: type")
table.excuse(r"sparse\.segment_.*x1=np\.zeros", "gradients")
table.excuse(r"sparse_dense_matmul\(x0.*complex", "values: numbers")
table.excuse(r"(x \* y|bincount).*\[0[],]", "values: a result")
table.excuse(r"x \* y.*, 0[],]", "values: a result")
