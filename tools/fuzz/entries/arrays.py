"""The functions directly under tf, and tf.sets and tf.debugging."""

import math
from typing import Any

import numpy as np

from tools.fuzz.calls import Code, call
from tools.fuzz.drawing import DATA, FLOAT, INDEX, INEXACT, NUMERIC, REAL, WIDE, Draw
from tools.fuzz.table import Table

table = Table()
add = table.add

add(
    "identity stop_gradient guarantee_const zeros_like rank shape size",
    lambda d: call(d.tensor(DATA)),
)
add("ones_like", lambda d: call(d.tensor(NUMERIC), d.pick(None, d.tf_dtype(NUMERIC))))
add("identity_n shape_n", lambda d: call([x := d.tensor(DATA), d.tensor(x)]))
add("zeros ones", lambda d: call(d.shape() + [-1] * d.rarely(), d.tf_dtype(NUMERIC)))
add("fill", lambda d: call(d.shape() + [-1] * d.rarely(), d.tensor(DATA, [])))
add(
    "eye",
    lambda d: call(
        d.int(-d.rarely(), 3), d.pick(None, 0, 2), d.pick(None, d.shape(0, 2)), d.tf_dtype(NUMERIC)
    ),
)
add(
    "cast",
    lambda d: call(d.tensor((*NUMERIC, "bool"), values=(0, 100)), d.tf_dtype((*NUMERIC, "bool"))),
)
add("saturate_cast", lambda d: call(d.tensor(REAL, values=(-4e4, 4e4)), d.tf_dtype(REAL)))
add(
    "bitcast",
    lambda d: call(d.tensor(NUMERIC, values="finite"), d.tf_dtype(("int8", "uint16", *INDEX))),
    gradients=False,
)
add(
    "range",
    lambda d: call(
        x := d.tensor(WIDE + INDEX, [], "finite"),
        d.tensor(x, [], (-9, 9)),
        d.tensor(x, [], "finite"),
    ),
)
add(
    "linspace",
    lambda d: call(
        x := d.tensor(WIDE, d.shape(0, 2), "finite"),
        d.partner(x, "finite"),
        d.int(0, 4),
        axis=d.axis(x, 1),
    ),
)
add(
    "meshgrid",
    lambda d: call(
        x := d.tensor(NUMERIC, [d.size()]), d.tensor(x, [d.size()]), indexing=d.pick("xy", "ij")
    ),
)
add(
    "one_hot",
    lambda d: call(
        x := d.indices(d.shape(0, 3), 4),
        d.int(-d.rarely(), 4),
        axis=d.int(-1, x.ndim),
        dtype=d.tf_dtype(REAL),
    ),
)
add(
    "sequence_mask",
    lambda d: call(d.indices(d.shape(0, 3), 4), d.pick(None, 0, 2, 5), d.tf_dtype(REAL)),
)

add("expand_dims", lambda d: call(x := d.tensor(DATA), d.axis(x, 1)))
add(
    "squeeze",
    lambda d: call(
        x := d.tensor(DATA), d.pick(None, [i for i, n in enumerate(x.shape) if n == 1], d.axis(x))
    ),
)
add(
    "transpose",
    lambda d: call(x := d.tensor(DATA), d.pick(None, d.permutation(x.ndim)), conjugate=d.flag()),
)
add("reverse", lambda d: call(x := d.tensor(DATA), d.axes(x)))
add("roll", lambda d: call(x := d.tensor(DATA), [d.int(-5, 5), 1], [d.axis(x), d.axis(x)]))
add("tile", lambda d: call(x := d.tensor(DATA), [d.int(-d.rarely(), 2) for _ in x.shape]))
add("unstack", lambda d: call(x := d.tensor(DATA), axis=d.axis(x)))
add("stack", lambda d: call([x := d.tensor(DATA), d.tensor(x, x.shape)], d.axis(x, 1)))
add("ensure_shape", lambda d: call(x := d.tensor(DATA), [d.pick(n, n, None, 2) for n in x.shape]))
add(
    "broadcast_dynamic_shape",
    lambda d: call(np.array(d.shape(), "int32"), np.array(d.shape(), "int32")),
)
add(
    "sort argsort",
    lambda d: call(
        x := d.tensor(REAL, values="finite"), d.axis(x), d.pick("ASCENDING", "DESCENDING")
    ),
)
add(
    "unique unique_with_counts",
    lambda d: call(d.tensor((*REAL, "string"), [d.int(0, 9)]), d.tf_dtype(INDEX)),
)
add(
    "UniqueV2 UniqueWithCountsV2",
    lambda d: call(x=(x := d.indices(d.shape(1, 3), 2)), axis=[d.axis(x)]),
    "tf.raw_ops.",
)
add(
    "raw_ops.Bucketize",
    lambda d: call(
        input=d.tensor(WIDE + INDEX), boundaries=d.pick([], [0.5], [-1, 1, 1, 2.5], [1, 0])
    ),
)
add("where", lambda d: call(d.tensor((*WIDE, *INDEX, "bool"))))
add(
    "where",
    lambda d: call(c := d.tensor("bool"), x := d.partner(c, kinds=DATA), d.partner(c, kinds=x)),
)
add("clip_by_value", lambda d: call(x := d.tensor(REAL), d.tensor(x, [], (-3, 1)), d.partner(x)))
add(
    "clip_by_norm",
    lambda d: call(x := d.tensor(WIDE), d.pick(0.0, 1.0, 9.0), d.pick(None, d.axes(x))),
)
add("clip_by_global_norm", lambda d: call([x := d.tensor(WIDE), d.tensor(x)], d.pick(1.0, 9.0)))
add(
    "histogram_fixed_width histogram_fixed_width_bins",
    lambda d: call(
        x := d.tensor(WIDE + INDEX, values="finite"),
        np.array([d.int(-3, 0), d.int(0, 3)]).astype(x.dtype if x.dtype != object else "int32"),
        d.int(0, 7),
    ),
)


def reshape(d: Draw) -> Any:
    x = d.tensor(DATA)
    cut = d.int(0, x.ndim)
    sizes = [math.prod(x.shape[cut:]), *x.shape[:cut]]
    return call(
        x,
        d.shape()
        if d.rarely()
        else [-1 if i == cut // 2 and d.flag() else n for i, n in enumerate(sizes)],
    )


def broadcast_to(d: Draw) -> Any:
    target = d.array("bool", d.shape())
    return call(d.partner(target, kinds=DATA), list(target.shape))


def concat(d: Draw) -> Any:
    x = d.tensor(DATA)
    axis = d.axis(x)
    other = [d.size() if axis in (i, i - x.ndim) else n for i, n in enumerate(x.shape)]
    return call([x, d.tensor(x, other)][: d.pick(2, 2, 2, 1)], axis)


def split(d: Draw) -> Any:
    x = d.tensor(DATA, d.shape(1))
    return call(x, d.pick(1, 2, 3, [1, -1], [0, -1, 1], [1, 2], [-1, -1]), d.axis(x))


def pad(d: Draw) -> Any:
    x = d.tensor(DATA)
    counts = np.array([[d.int(0, 1), d.int(-d.rarely(), 2)] for _ in x.shape], "int32").reshape(
        -1, 2
    )
    mode = d.pick("CONSTANT", "REFLECT", "SYMMETRIC")
    return call(x, counts, mode, d.tensor(x, []))


def repeat(d: Draw) -> Any:
    x = d.tensor(DATA, d.shape(0, 3))
    axis = d.pick(None, d.int(0, x.ndim - 1))
    count = x.size if axis is None else x.shape[axis] if x.ndim else 1
    return call(x, d.indices(d.pick([], [count]), 3), axis)


def slice_(d: Draw) -> Any:
    x = d.tensor(DATA)
    begin = [d.int(0, n + d.rarely()) for n in x.shape]
    return call(
        x, begin, [d.int(-1, n - b + d.rarely()) for n, b in zip(x.shape, begin, strict=True)]
    )


def strided_slice(d: Draw) -> Any:
    x = d.tensor(DATA)
    axes = range(d.int(1, x.ndim))
    bounds = [[d.int(-4, 4) for _ in axes] for _ in range(2)]
    masks = [d.pick(0, 0, 1, 2, 3) for _ in range(2)] + [d.pick(0, 0, 0, 1, 2) for _ in range(3)]
    return call(x, *bounds, [d.pick(1, 1, 2, -1, -2) for _ in axes], *masks)


def key(d: Draw) -> Any:
    x = d.tensor(DATA)
    items = ["0", "-1", "1", ":", "1:", "::-1", ":-1:2", "3:0:-2", "None", "...", "9:"]
    return call(x, Code(f"np.s_[{', '.join(d.pick(*items) for _ in range(d.int(1, x.ndim)))}]"))


def gather(d: Draw) -> Any:
    x = d.tensor(DATA, d.shape(1, 4))
    axis = d.int(0, x.ndim - 1)
    batch = d.int(0, axis) * d.flag()
    indices = d.indices([*x.shape[:batch], *d.shape(0, 2)], (*x.shape, 1)[axis])
    return call(x, indices, axis=axis - x.ndim * d.flag(), batch_dims=batch)


def coordinates(d: Draw, x: np.ndarray, batch: int = 0) -> np.ndarray:
    depth = d.int(1, x.ndim - batch)
    limit = min(x.shape[batch : batch + depth], default=1)
    return d.indices([*x.shape[:batch], *d.shape(1, 2), depth], limit)


def gather_nd(d: Draw) -> Any:
    x, batch = d.tensor(DATA, d.shape(1, 4)), d.pick(0, 0, 1)
    return call(x, coordinates(d, x, batch), batch)


def scatter(kinds: Any, values: Any = "any", from_zeros: bool = False) -> Any:
    def arguments(d: Draw) -> Any:
        x = d.tensor(kinds, d.shape(1, 4), values)
        where = coordinates(d, x)
        updates = d.tensor(x, where.shape[:-1] + x.shape[(1, *where.shape)[-1] :], values)
        return call(where, updates, list(x.shape)) if from_zeros else call(x, where, updates)

    return arguments


def boolean_mask(d: Draw) -> Any:
    x = d.tensor(DATA, d.shape(1))
    axis = d.int(0, x.ndim - 1)
    return call(x, d.tensor("bool", x.shape[axis : axis + d.int(1, 2)]), axis)


def partition(d: Draw) -> Any:
    x, count = d.tensor(DATA), d.int(1, 3)
    return call(x, d.indices(x.shape[: d.int(0, 2)], count, "int32"), count)


def stitch(d: Draw) -> Any:
    # TensorFlow leaves a place that no index names unwritten, so the first tensor names them all.
    count, row = d.int(0, 4), d.shape(0, 2)
    first, second = (
        np.array(d.permutation(count), "int32"),
        d.indices(d.shape(0, 2), count, "int32"),
    )
    x = d.tensor(DATA, [*first.shape, *row])
    return call(
        [first, second.clip(max=max(count - 1, 0)) if second.dtype == "int32" else second],
        [x, d.tensor(x, [*second.shape, *row])],
    )


def reverse_sequence(d: Draw) -> Any:
    x = d.tensor(DATA, d.shape(2))
    steps, batch, *_ = [*d.permutation(x.ndim), 0, 1]
    sizes = (*x.shape, 1, 1)
    return call(x, d.indices([sizes[batch]], sizes[steps] + 1), steps, batch)


def searchsorted(d: Draw) -> Any:
    x = d.tensor(REAL, d.shape(1, 3), "finite")
    values = d.tensor(x, [*x.shape[:-1], d.size()])
    return call(np.sort(x) if x.ndim else x, values, d.pick("left", "right"), d.tf_dtype(INDEX))


def unravel_index(d: Draw) -> Any:
    sizes = d.shape(1, 3)
    return call(d.indices(d.shape(0, 1), math.prod(sizes)), sizes)


def space_to_batch(d: Draw) -> Any:
    x = d.tensor(REAL, d.shape(2))
    block = [d.int(1, 3) for _ in range(d.int(1, x.ndim - 1))]
    return call(
        x, block, [[1, (-1 - n) % b + d.rarely()] for n, b in zip(x.shape[1:], block, strict=False)]
    )


def batch_to_space(d: Draw) -> Any:
    block = [d.int(1, 2) for _ in range(d.int(1, 2))]
    x = d.tensor(REAL, [math.prod(block) * d.size(), *d.shape(len(block), 3)])
    return call(x, block, [[d.int(0, 1), d.int(-d.rarely(), 1)] for _ in block])


def volume_patches(d: Draw) -> Any:
    sizes, steps = ([1, *[d.int(1, 2) for _ in range(3)], 1] for _ in range(2))
    return call(
        d.tensor(WIDE + INDEX, d.shape(5, 5, empty=False), "finite"),
        sizes,
        steps,
        d.pick("SAME", "VALID"),
    )


def tensordot(d: Draw) -> Any:
    shared = d.shape(0, 2)
    a = d.tensor(INEXACT + INDEX, d.shape(0, 2) + shared, "finite")
    b = d.tensor(a, shared + d.shape(0, 2), "finite")
    return call(a, b, d.pick(len(shared), [list(range(-len(shared), 0)), list(range(len(shared)))]))


def einsum(d: Draw) -> Any:
    equation = d.pick(
        "ij,jk->ik",
        "ii->i",
        "ij->",
        "ijk->kj",
        "...i,...i->...",
        "bij,bjk",
        "i,j",
        "ij,jk,kl->il",
        "iij,k->jk",
        "i...,j->j...",
    )
    sizes: dict[str, Any] = {label: [d.size()] for label in "bijkl"} | {".": d.shape(0, 2)}
    kind, terms = (
        d.dtype((*WIDE, "complex64", *INDEX)),
        equation.split("->")[0].replace("...", ".").split(","),
    )
    return call(
        equation,
        *[d.tensor(kind, [n for label in term for n in sizes[label]], "finite") for term in terms],
    )


def sets(d: Draw) -> Any:
    a = d.tensor((*INDEX, "uint8", "string"), d.shape(2, 3))
    return call(a, d.tensor(a, [*a.shape[:-1], d.size()]))


add("reshape", reshape)
add("broadcast_to", broadcast_to, tolerance=4)
add("concat", concat)
add("split", split)
add("pad", pad)
add("repeat", repeat)
add("slice", slice_)
add("strided_slice", strided_slice)
add("(lambda x, key: x[key])({})", key)
add("gather", gather)
add("gather_nd", gather_nd)
add("scatter_nd", scatter(NUMERIC, from_zeros=True))
add("tensor_scatter_nd_add tensor_scatter_nd_sub", scatter(NUMERIC))
add("tensor_scatter_nd_max tensor_scatter_nd_min", scatter(REAL, "finite"))
add("tensor_scatter_nd_update", scatter(DATA))
add("boolean_mask", boolean_mask)
add("dynamic_partition", partition)
add("dynamic_stitch", stitch)
add("reverse_sequence", reverse_sequence)
add("searchsorted", searchsorted)
add("unravel_index", unravel_index)
add("space_to_batch space_to_batch_nd", space_to_batch)
add("batch_to_space", batch_to_space)
add(
    "required_space_to_batch_paddings",
    lambda d: call(
        sizes := d.shape(1, 3), [d.int(1, 4) for _ in sizes], d.pick(None, [[1, 2]] * len(sizes))
    ),
)
add("extract_volume_patches", volume_patches)
add("tensordot", tensordot, tolerance=4)
add("einsum", einsum)
add("union intersection difference", sets, "tf.sets.")
add("tf.sets.size(tf.sets.union({}))", sets)

COMPARED = "equal none_equal less less_equal greater greater_equal"
add(
    COMPARED,
    lambda d: call(x := d.tensor(REAL, d.shape(0, 2)), d.partner(x)),
    "tf.debugging.assert_",
)
add(
    "positive negative non_negative non_positive scalar integer",
    lambda d: call(d.tensor(REAL, d.shape(0, 2))),
    "tf.debugging.assert_",
)
add(
    "near",
    lambda d: call(x := d.tensor(INEXACT, d.shape(0, 2)), d.pick(x, d.partner(x))),
    "tf.debugging.assert_",
)
add("rank rank_at_least", lambda d: call(d.tensor(DATA), d.int(0, 3)), "tf.debugging.assert_")
add("rank_in", lambda d: call(d.tensor(DATA), (d.int(0, 3), 2)), "tf.debugging.assert_")
add("type", lambda d: call(d.tensor(WIDE), d.tf_dtype(WIDE)), "tf.debugging.assert_")
add("check_numerics assert_all_finite", lambda d: call(d.tensor(FLOAT), "x"), "tf.debugging.")
PATTERNS = (), ("N",), ("N", "M"), ("N", "N"), (2, None), ("*", "N"), ("*", "M", 2)
add(
    "debugging.assert_shapes",
    lambda d: call(
        [(d.tensor(WIDE, d.shape(0, 2)), d.pick(*PATTERNS)) for _ in range(d.int(1, 2))]
    ),
)

# docs/differences.md gives the reason for each of these.
table.excuse("shape_n|meshgrid", "values: a result")
table.excuse("saturate_cast.*int64'", "values: numbers")
table.excuse("width_bins.*int(32|64)'", "values: a result")
table.excuse(r"tf.pad.*np.zeros|tf.slice\(x0, \[\]", "values: a result")
table.excuse("tf.repeat.*np.zeros", "static shapes: less")
table.excuse("gather.*np.zeros", "values: (a result|InvalidArgumentError, not a result)")
table.excuse("extract_volume_patches", "values: a result, not InvalidArgumentError.*allowed")
table.excuse("einsum.*np.zeros", "values: InvalidArgumentError, not a result")
