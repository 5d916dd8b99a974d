"""Generators, derived seeds, candidate samplers, and distributions that are not TensorFlow's own.

Of the last, these cases show shapes, errors and limits. tests/ops/test_random_families.py has the
statistics.
"""

import numpy as np

from tests.cases.table import Table, floats

table = Table()

for draws in (
    "g.normal([3]), g.uniform([2], 1, 3), g.truncated_normal([5], 1.0, 2.0, tf.float64)",
    "g.uniform([3], -5, 5, tf.int64), g.uniform([2], None, None, tf.int32)",
    "g.uniform_full_int([2])",
    "g.make_seeds(2), [each.normal([]) for each in g.split(2)], g.key",
    "g.skip(2**60), g.normal(tf.constant([2, 0])), g.algorithm",
    "g.reset_from_key_counter(2**64 - 1, [2**64 - 1, 3]), g.normal([2])",
    "g.reset_from_seed([1, 2]), tf.random.Generator(g).normal([2])",
    "g.uniform([2], 0, None, tf.int32)",
    "g.reset([1, 2])",
):
    table.add("", f"g = tf.random.Generator.from_seed(2**70 + 5)\n{draws}, g.state", traced=False)
table.add(
    "RngReadAndSkip",
    """
    made = globals().setdefault("generators", [])
    with tf.init_scope():
        if not made:
            made.append(tf.random.Generator.from_seed(1))
    g = made[0]
    g.reset_from_seed(1)
    g.normal(shape), g.normal(shape)
    """,
    shape=[2],
)
for seed in ("-1", "[1, 2, 3, 4]", "[[1]]"):
    table.add("", f"tf.constant(tf.random.create_rng_state({seed}, 'philox'))", traced=False)
for call in ("split(seed, 3)", "fold_in(seed, 5)", "fold_in(seed, tf.constant(5, tf.int64))"):
    table.add("", f"tf.random.{call}", seed=[1, 2])
SHUFFLE = "tf.random.experimental.index_shuffle"
table.add("RandomIndexShuffle", f"tf.sort({SHUFFLE}(i, [1, 2], 4))", i=[0, 1, 2, 3, 4])
table.add("", f"{SHUFFLE}(i, [1, 2], 0)", i=0)

# With a huge alpha, a sample is its mean to many digits.
ALPHA = floats(2, low=1)
for ops, call in (
    ("RandomGamma", "gamma([3], 1e24, b, b.dtype)"),
    ("StatelessRandomGammaV3", "stateless_gamma([3, 2], [1, 2], 1e24, b, b.dtype)"),
):
    table.add(ops, f"tf.random.{call} / 1e24", b=ALPHA.astype("float64"))
SLOPE = "tf.stop_gradient(tf.raw_ops.RandomGammaGrad(alpha=a, sample=x))"
table.add("RandomGammaGrad", SLOPE, a=[0.3, 2.0, 30.0], x=[0.1, 3.0, 25.0], tolerance=100)
table.add("RandomPoissonV2", "tf.random.poisson([2], x, tf.int32)", x=[0, 0, 0])
for shape in ("[3, 2]", "[2, 3]"):
    table.add(
        "StatelessRandomPoisson", f"tf.random.stateless_poisson({shape}, [1, 2], x)", x=[0, 0]
    )
    call = f"tf.random.stateless_binomial({shape}, [1, 2], n, p)"
    table.add("StatelessRandomBinomial", call, n=7.0, p=[0.0, 1.0])
    table.add("", f"tf.random.stateless_gamma({shape}, [1, 2], a) > 0", a=ALPHA)
for bounds in ("1.0, 2.0", "2.0, 1.0"):
    call = f"tf.random.stateless_parameterized_truncated_normal([2], [1, 2], 0.0, 1.0, {bounds})"
    table.add("", f"{call} >= 1")

TRUE = np.int64([[0, 3], [2, 2]])
for op, function, more in (
    ("Uniform", "uniform", ""),
    ("LogUniform", "log_uniform", ""),
    ("LearnedUnigram", "learned_unigram", ""),
    ("FixedUnigram", "fixed_unigram", "unigrams=[1, 2, 3, 4]"),
):
    call = f"tf.random.{function}_candidate_sampler(x, 2, 4, True, 4, {more})"
    table.add(f"{op}CandidateSampler", f"tf.sort({call}[0])", x=TRUE)
    if op != "LearnedUnigram":
        table.add("", call.replace("True", "False") + "[1]", x=TRUE)
table.add("", "tf.random.all_candidate_sampler(x, 2, 4, True)", x=TRUE)
table.add("", "tf.random.uniform_candidate_sampler(x, 2, 5, True, 4)", x=TRUE)
for function in ("uniform", "log_uniform"):
    for unique in (False, True):
        table.add(
            "",
            f"""
            tf.random.set_seed(1)
            sampler = tf.random.{function}_candidate_sampler
            drawn = [sampler(x, 2, 6, {unique}, 11, seed=3) for _ in range(2)]
            tf.random.set_seed(None)
            drawn
            """,
            x=TRUE,
            traced=False,
        )
