"""CTC, sampled losses, bags of embeddings, and the smaller functions of tf.nn."""

import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

LOGITS, LABELS = floats(5, 2, 4), [[1, 1, 2], [2, 1, 0]]
for arguments in ("[3, 2], [5, 4]", "[2, 0], [3, 5]", "[3, 1], [5, 5], blank_index=-1"):
    table.add("", f"tf.nn.ctc_loss(labels, x, {arguments})", x=LOGITS, labels=LABELS, tolerance=5)
table.add(
    "",
    "tf.nn.ctc_loss(labels, x, [1, 2], [2, 3], False)",
    x=floats(2, 3, 3),
    labels=LABELS,
    tolerance=5,
)
SPARSE = "tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [1, 1, 0], [2, 2])"
for arguments in ("[5, 3], blank_index=-1", "[1, 3], blank_index=3", "[5, 3]"):
    table.add("", f"tf.nn.ctc_loss({SPARSE}, x, None, {arguments})", x=LOGITS, tolerance=5)
for ops, call in (
    ("", "greedy_decoder(x, [5, 3])"),
    ("", "greedy_decoder(x, [5, 0], False, 0)"),
    ("CTCBeamSearch", "beam_search_decoder(x, [5, 3], top_paths=3)"),
    ("", "beam_search_decoder(x, [5, 4], 2, 2)"),
    ("", "beam_search_decoder(x, [5, 4], 2, 3)"),
):
    source = f"paths, scores = tf.nn.ctc_{call}\n" + "tf.nest.flatten(paths, True), scores"
    table.add(ops, source, x=LOGITS, smooth=False)
table.add("", "tf.nn.ctc_greedy_decoder(x, [6, 1])", x=LOGITS, traced=False)
table.add("", "tf.nn.collapse_repeated(x, [3, 2])", x=LABELS)
table.add("", "tf.nn.ctc_unique_labels(x)", x=LABELS)

MODEL = {"w": floats(6, 2), "b": floats(6), "x": floats(2, 2)}
DRAWN = "(tf.constant([0, 3, 5], tf.int64), tf.fill([2, 2], 0.5), tf.constant([0.2, 0.4, 0.1]))"
for function in ("sampled_softmax_loss", "nce_loss"):
    for removes in (False, True):
        call = (
            f"tf.nn.{function}(w, b, tf.constant([[3, 1], [2, 4]]), x, 3, 6, 2, {DRAWN}, {removes})"
        )
        table.add("", call, **MODEL)
table.add("", "tf.nn.compute_accidental_hits(x, [2, 7, 1], 3)", x=np.int64(LABELS))

BAGS = "ids = tf.SparseTensor([[0, 0], [0, 1], [2, 0], [2, 2]], [{}, 3, 0, 3], [4, 3])\n"
for combiner in ("sum", "mean", "sqrtn", "max"):
    for weights in ("None", "ids.with_values(w)"):
        call = f"tf.nn.embedding_lookup_sparse(t, ids, {weights}, '{combiner}')"
        table.add("", BAGS.format(1) + call + " + 0", t=floats(4, 2), w=floats(4, low=0.5))
for arguments in (
    "",
    "ids.with_values(w), default_id=2",
    "ids.with_values(w), 'sum', max_norm=1.0",
):
    call = f"tf.nn.safe_embedding_lookup_sparse(t, ids, {arguments})"
    table.add("", BAGS.format(-1) + call, t=floats(4, 2), w=[1.0, 2.0, -1.0, 0.5])
table.add(
    "", "tf.nn.embedding_lookup_sparse(t, tf.ragged.constant([[1, 2], [0]]), None)", t=floats(3, 2)
)

for arguments in ("", "False", "axis=0"):
    table.add("IsotonicRegression", f"tf.nn.isotonic_regression(x, {arguments})", x=floats(2, 6))
table.add("", "tf.nn.isotonic_regression(x)", x=[3, 3, 1, 2, 5])
for call in (
    "crelu(x, 0)",
    "zero_fraction(x)",
    "log_poisson_loss(x * x, x)",
    "log_poisson_loss(x * x, x, True)",
    "weighted_moments(x, [0], x * x)",
    "weighted_moments(x, [0, 1], 0.0, True)",
    "sufficient_statistics(x, [1, 1])",
    "sufficient_statistics(x, [0], x[0, 0], True)",
    "normalize_moments(x[0, 0], x[0], x[1], x[0])",
    "batch_norm_with_global_normalization(x, x[0], x[1] ** 2, x[1], x[0], 0.1, True)",
    "experimental.stateless_dropout(x, 0.4, [1, 2])",
    "experimental.stateless_dropout(x, 0.4, [3, 2], 'philox', [1, 3])",
):
    table.add(
        "", f"tf.nn.{call}", x=floats(2, 3), smooth="dropout" not in call and "zero" not in call
    )
for dtype in ("float16", "bfloat16", "float64"):
    call = f"tf.nn.experimental.stateless_dropout(tf.ones(20, tf.{dtype}), 0.3, seed)"
    table.add("", call, seed=ints(2))
