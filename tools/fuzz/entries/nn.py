"""tf.nn."""

from typing import Any

import numpy as np

from tools.fuzz.calls import Code, call
from tools.fuzz.drawing import FLOAT, INDEX, REAL, WIDE, Draw
from tools.fuzz.table import Table

table = Table()
SINGLE = "float32"


def add(functions: str, arguments: Any, **options: Any) -> None:
    table.add(functions, arguments, "tf.nn.", **options)


def sizes(d: Draw, count: int, high: int = 3, low: int = 1) -> list[int]:
    return [d.int(low, high) for _ in range(count)]


def images(d: Draw, axes: int = 2, channels: int = 0, kinds: Any = SINGLE) -> np.ndarray:
    shape = [d.int(1, 2), *sizes(d, axes, 6, 3), channels or d.int(1, 3)]
    return d.tensor(kinds, shape, "distinct")


def steps(d: Draw, axes: int, high: int = 3) -> list[int]:
    """In volumes no stride skips past a window, where TensorFlow's CPU pads by another rule."""
    return [1, *sizes(d, axes, min(high, 2) if axes == 3 else high), 1]


def spans(d: Draw, axes: int) -> list[int]:
    return sizes(d, axes, low=2 if axes == 3 else 1)


def padding(d: Draw) -> str:
    return "same" if d.rarely() else d.pick("SAME", "VALID")


def like(d: Draw, x: np.ndarray, values: Any = "finite") -> np.ndarray:
    return d.tensor(x, x.shape, values)


def finite(d: Draw, low: int = 1, high: int = 3, kinds: Any = WIDE) -> np.ndarray:
    return d.tensor(kinds, d.shape(low, high, empty=False), "finite")


add("relu relu6", lambda d: call(d.tensor(REAL)))
add("elu selu softsign softplus silu l2_loss crelu", lambda d: call(d.tensor(FLOAT)))
add("leaky_relu", lambda d: call(d.tensor(FLOAT), d.pick(0.2, 0.0, -1.0, 3.0)))
add("gelu", lambda d: call(d.tensor(FLOAT), d.flag()))
add("softmax log_softmax", lambda d: call(x := d.tensor(FLOAT), d.pick(None, d.axis(x))))
add("bias_add", lambda d: call(x := d.tensor(REAL), d.tensor(x, x.shape[-1:])))
add(
    "sigmoid_cross_entropy_with_logits",
    lambda d: call(x := d.tensor(FLOAT, values=(0, 1)), like(d, x, "any")),
)
add(
    "weighted_cross_entropy_with_logits",
    lambda d: call(x := d.tensor(FLOAT, values=(0, 1)), like(d, x), 2.5),
)
add("log_poisson_loss", lambda d: call(x := d.tensor(WIDE, values=(0, 4)), like(d, x), d.flag()))
add(
    "softmax_cross_entropy_with_logits",
    lambda d: call(x := d.tensor(FLOAT, values=(0, 1)), like(d, x), d.axis(x)),
)


def labelled(d: Draw, rank: int = 3) -> tuple[np.ndarray, np.ndarray]:
    x = finite(d, 2, rank, SINGLE)
    return d.indices(x.shape[:-1], x.shape[-1] if x.ndim else 1), x


add("sparse_softmax_cross_entropy_with_logits", lambda d: call(*labelled(d)))
add("in_top_k", lambda d: call(*labelled(d, 2), d.int(0, 3)))
add("moments sufficient_statistics", lambda d: call(x := d.tensor(WIDE), d.axes(x), None, d.flag()))
add("weighted_moments", lambda d: call(x := finite(d), d.axes(x), d.partner(x, (0, 2)), d.flag()))
add("normalize_moments", lambda d: call(x := finite(d), like(d, x), like(d, x), d.pick(None, x)))


def statistics(d: Draw) -> list[Any]:
    x = finite(d)
    return [x, *[d.partner(x, (0.1, 2)) for _ in range(4)], 0.01]


add("batch_normalization", lambda d: call(*statistics(d)))
add("batch_norm_with_global_normalization", lambda d: call(*statistics(d), d.flag()))
add("lrn", lambda d: call(images(d, channels=5), d.int(0, 6), 1.5, 0.5, d.pick(0.5, 0.75, 1)))
add(
    "embedding_lookup",
    lambda d: call(
        x := finite(d), d.indices(d.shape(0, 2), len(x) if x.ndim else 1), d.pick(None, 1.5)
    ),
)
add(
    "experimental.stateless_dropout",
    lambda d: call(d.tensor(FLOAT), d.pick(0.5, 0.1, 0, 1), sizes(d, 2, 99)),
)
add("isotonic_regression", lambda d: call(x := finite(d, kinds=WIDE + INDEX), d.flag(), d.axis(x)))
add(
    "space_to_depth depth_to_space",
    lambda d: call(
        d.tensor(REAL, [d.size(), *[d.pick(2, 4, 4, 3, 0) for _ in range(3)]]),
        d.pick(2, 2, 2, 1, 3),
    ),
)


def convolved(d: Draw, axes: int) -> tuple[np.ndarray, np.ndarray]:
    channels = d.int(1, 3)
    x = images(d, axes, channels, WIDE)
    return x, d.tensor(x, [*spans(d, axes), channels, d.int(1, 2)], "finite")


def transposed(d: Draw, axes: int) -> Any:
    shape, window, strides, kind = (
        [1, *sizes(d, axes, 6, 3), 2],
        spans(d, axes),
        steps(d, axes),
        padding(d),
    )
    parts = zip(shape[1:], window, strides[1:], strict=False)
    small = [-(-(size - (span - 1) * (kind == "VALID")) // step) for size, span, step in parts]
    x = d.tensor(WIDE, [1, *small, 3], "finite")
    return call(x, d.tensor(x, [*window, 2, 3], "finite"), shape, strides, kind)


for n in (1, 2, 3):
    add(f"conv{n}d", lambda d, n=n: call(*convolved(d, n), steps(d, n), padding(d)))
    add(f"conv{n}d_transpose", lambda d, n=n: transposed(d, n))
    add(
        f"max_pool{n}d avg_pool{n}d",
        lambda d, n=n: call(images(d, n), spans(d, n), steps(d, n), padding(d)),
    )
add("conv_transpose", lambda d: transposed(d, d.int(1, 3)))
add(
    "max_pool avg_pool",
    lambda d: call(images(d, n := d.int(1, 3)), spans(d, n), steps(d, n), padding(d)),
)
add(
    "max_pool_with_argmax",
    lambda d: call(
        images(d), steps(d, 2), steps(d, 2), padding(d), include_batch_in_index=d.flag()
    ),
)
add(
    "convolution",
    lambda d: call(
        *convolved(d, n := d.int(1, 3)),
        padding=padding(d),
        **{d.pick("strides", "dilations"): sizes(d, n, 2)},
    ),
)
add("atrous_conv2d", lambda d: call(*convolved(d, 2), d.int(0, 3), "SAME"))
add(
    "atrous_conv2d_transpose",
    lambda d: call(
        d.array(SINGLE, [1, 4, 5, 2], "finite"),
        d.tensor(SINGLE, [*sizes(d, 2), 3, 2], "finite"),
        [1, 4, 5, 3],
        d.int(1, 3),
        "SAME",
    ),
)
add("depthwise_conv2d", lambda d: call(*convolved(d, 2), [1, *[d.int(1, 2)] * 2, 1], padding(d)))
add(
    "separable_conv2d",
    lambda d: call(
        images(d, 2, 2),
        d.tensor(SINGLE, [*sizes(d, 2), 2, 2], "finite"),
        d.tensor(SINGLE, [1, 1, 4, 3], "finite"),
        [1] * 4,
        "SAME",
        None,
        sizes(d, 2),
    ),
)
add(
    "pool",
    lambda d: call(
        images(d, n := d.int(1, 3)),
        sizes(d, n, 2),
        d.pick("MAX", "AVG"),
        padding=padding(d),
        **{d.pick("strides", "dilations"): sizes(d, n, 2)},  # type: ignore[has-type, unused-ignore]
    ),
)
add(
    "dilation2d erosion2d",
    lambda d: call(
        images(d, 2, 2),
        d.tensor(SINGLE, [*sizes(d, 2, 2), 2], "finite"),
        steps(d, 2),
        padding(d),
        "NHWC",
        steps(d, 2, 2),
    ),
)
add(
    "fractional_max_pool fractional_avg_pool",
    lambda d: call(
        d.tensor(WIDE, [1, 6, 4, 2], "distinct"),
        [1, d.int(1, 3), d.int(1, 2), 1],
        False,
        d.flag(),
        1,
    ),
)


def frames(d: Draw) -> tuple[np.ndarray, np.ndarray]:
    return d.array(SINGLE, [5, 2, d.int(3, 4)], "distinct"), d.array("int32", [2], (1, 5))


def spelled(d: Draw) -> Any:
    logits, lengths = frames(d)
    labels, counts = d.array("int32", [2, 3], (1, 2)), d.array("int32", [2], (0, 3))
    # TensorFlow's loss for labels that cannot fit in their frames is an artefact.
    return call(labels, logits, counts, np.maximum(lengths, 2 * counts - 1))


add("ctc_loss", spelled, tolerance=10)
add("ctc_greedy_decoder", lambda d: call(*frames(d), d.flag(), d.pick(None, 0, -2, 7)))
add("ctc_beam_search_decoder", lambda d: call(*frames(d), d.pick(200, 300), d.int(1, 2)))
add(
    "collapse_repeated",
    lambda d: call(d.array("int32", [2, 4], (0, 2)), d.array("int32", [2], (0, 4))),
)
add("ctc_unique_labels", lambda d: call(d.array("int32", sizes(d, 2, 4), (0, 3))))
add(
    "compute_accidental_hits",
    lambda d: call(d.tensor("int64", [d.size(), 2], (0, 4)), d.tensor("int64", [3], (0, 4)), 2),
)


def sampled(d: Draw) -> Any:
    count = d.int(1, 2)
    drawn = (
        d.array("int64", [3], "distinct") + 2,
        *[d.array(SINGLE, shape, (0.1, 1)) for shape in ([2, count], [3])],
    )
    model = [d.array(SINGLE, shape, "finite") for shape in ([6, 3], [6], [2, 3])]
    return call(*model[:2], d.indices([2, count], 6), model[2], 3, 6, count, drawn, d.flag())


def bags(d: Draw, lowest: int) -> Any:
    places = np.argwhere(d.array("bool", [3, 3])).tolist() or [[1, 1]]
    numbers, shares = ([d.int(low, 3) for _ in places] for low in (lowest, -1))
    ids, weights = (
        Code(f"tf.SparseTensor({places}, {each}, [3, 3])")
        for each in (numbers, [w / 2 for w in shares])
    )
    return call(
        d.array(SINGLE, [4, *d.shape(1, 2, False)], "finite"),
        ids,
        d.pick(None, weights),
        d.pick("sum", "mean", "sqrtn"),
    )


add("sampled_softmax_loss nce_loss", sampled)
add("embedding_lookup_sparse", lambda d: bags(d, 0))
add("safe_embedding_lookup_sparse", lambda d: bags(d, -1))

table.excuse(
    r"softmax_cross_entropy_with_logits\(x0, x1, -?\d", "values: .*not InvalidArgumentError"
)
table.excuse(r"moments\(x0, \[\]", "values: shape")
table.excuse("(lrn|max_pool).*float64", "values: a result")
table.excuse("isotonic_regression", "gradients: shape|values: ValueError")
table.excuse("atrous_conv2d_transpose", "values: InvalidArgumentError, not IndexError")
table.excuse("'object'", r"values: \w+Error, not \w+Error")
table.excuse(r"convolution.*'VALID', dilations=\[\d, \d, \d\]", "gradients: numbers")
table.excuse("safe_embedding_lookup_sparse", "values: a result.*Select")
