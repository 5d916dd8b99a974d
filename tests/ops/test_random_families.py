"""The distributions that are not TensorFlow's own numbers, held against their true moments."""

import math

import numpy as np
import pytest

import tfnb as tf

COUNT, SEED = 40_000, [1, 2]
random = tf.random


def truncated(low, high):
    """The mean and the variance of the standard normal between two bounds."""
    x = np.linspace(low, high, 20_001)
    weights = np.exp((min(x**2) - x**2) / 2)
    mean = np.average(x, weights=weights)
    draw = random.stateless_parameterized_truncated_normal
    return (
        lambda: draw([COUNT], SEED, 0.0, 1.0, low, high),
        mean,
        np.average((x - mean) ** 2, weights=weights),
    )


def candidates(sampler, chances, **more):
    classes = np.arange(len(chances))
    mean = np.average(classes, weights=chances)

    def draw():
        return sampler([[0]], 1, COUNT, False, len(chances), seed=1, **more).sampled_candidates

    return draw, mean, np.average((classes - mean) ** 2, weights=chances)


LAWS = {
    "gamma": (lambda: random.gamma([COUNT], 3.0, 2.0, seed=1), 1.5, 0.75),
    "gamma below 1": (lambda: random.stateless_gamma([COUNT], SEED, 0.4), 0.4, 0.4),
    "poisson": (lambda: random.poisson([COUNT], 2.5, seed=1), 2.5, 2.5),
    "large poisson": (lambda: random.stateless_poisson([COUNT], SEED, 900.0), 900, 900),
    "binomial": (lambda: random.stateless_binomial([COUNT], SEED, 10.0, 0.3), 3, 2.1),
    "generator's binomial": (
        lambda: random.Generator.from_seed(1).binomial([COUNT], 500.0, 0.9),
        450,
        45,
    ),
    "truncated": truncated(-0.5, 3.0),
    "truncated, in a tail": truncated(6.0, 7.0),
    "truncated, far out": truncated(-51.0, -50.0),
    "log-uniform": candidates(
        random.log_uniform_candidate_sampler, np.diff(np.log(np.arange(1, 9)))
    ),
    "unigram": candidates(
        random.fixed_unigram_candidate_sampler,
        [0, 1, 3, 2],
        unigrams=[1, 9, 4],
        distortion=0.5,
        num_reserved_ids=1,
    ),
}


@pytest.mark.parametrize("name", LAWS)
def test_mean_and_variance(name):
    draw, mean, variance = LAWS[name]
    samples = draw().numpy().astype("float64")
    assert abs(samples.mean() - mean) < 4 * math.sqrt(variance / COUNT)
    assert samples.var() == pytest.approx(variance, rel=0.08)


@pytest.mark.parametrize("name", ["gamma", "poisson"])
def test_seeds_repeat_and_calls_differ(name):
    def twice():
        tf.random.set_seed(1)
        return [getattr(random, name)([20], 5.0).numpy() for _ in range(2)]

    first, again = twice(), twice()
    tf.random.set_seed(None)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(*first)


def test_the_gradient_of_a_gamma_sample_is_that_of_its_mean():
    alpha, beta = tf.Variable([0.5, 4.0]), tf.Variable(2.0)
    with tf.GradientTape() as tape:
        means = tf.reduce_mean(random.stateless_gamma([COUNT, 2], SEED, alpha, beta), 0)
    of_alpha, of_beta = tape.gradient(means, [alpha, beta])
    assert of_alpha.numpy() == pytest.approx([0.5, 0.5], rel=0.03)
    assert float(of_beta) == pytest.approx(-4.5 / 4, rel=0.03)


def test_open_bounds_give_finite_gradients():
    mean = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        draw = random.stateless_parameterized_truncated_normal
        total = tf.reduce_mean(draw([100], SEED, mean, 2.0, -math.inf, math.inf))
    assert float(tape.gradient(total, mean)) == pytest.approx(1)


@pytest.mark.parametrize("count", [1, 2, 17, 1000])
def test_index_shuffle_is_a_permutation_that_depends_on_the_seed(count):
    first, second = (
        random.experimental.index_shuffle(tf.range(count), [seed, 0], count - 1).numpy()
        for seed in (1, 2)
    )
    assert sorted(first) == list(range(count))
    assert count < 3 or (first == second).mean() < 0.3


def test_the_learned_sampler_learns():
    for _ in range(2):
        drawn = random.learned_unigram_candidate_sampler([[2]] * 97, 1, 1, False, 3, seed=5)
    assert float(drawn.true_expected_count[0, 0]) >= 0.98


def test_a_vocabulary_file_as_people_save_it(tmp_path):
    path = tmp_path / "words.csv"
    path.write_bytes(b'\xef\xbb\xbf"a,b",1\r\n\r\nc,3\r\n')
    drawn = random.fixed_unigram_candidate_sampler([[1]], 1, 1, False, 2, str(path))
    assert float(drawn.true_expected_count[0, 0]) == 0.75
    path.write_text("word,count\nc,3\n")
    with pytest.raises(tf.errors.InvalidArgumentError, match="must end in a weight"):
        random.fixed_unigram_candidate_sampler([[1]], 1, 1, False, 2, str(path))


def test_a_generator_goes_on_in_a_function_as_it_would_outside():
    inside, outside = random.Generator.from_seed(3), random.Generator.from_seed(3)
    draw = tf.function(lambda: inside.normal([2]) - inside.normal([2]))
    for _ in range(2):
        np.testing.assert_array_equal(draw(), outside.normal([2]) - outside.normal([2]))


@pytest.mark.parametrize("pseudo_random", [False, True])
def test_fractional_windows_tile_the_image(pseudo_random):
    image = np.arange(23 * 10, dtype="float32").reshape(1, 23, 10, 1)
    means, rows, columns = (
        x.numpy() for x in tf.nn.fractional_avg_pool(image, 1.44, pseudo_random)
    )
    assert (rows[0], rows[-1], set(np.diff(rows)), columns[-1]) == (0, 23, {1, 2}, 10)
    assert means[0, 3, 2] == image[0, rows[3] : rows[4], columns[2] : columns[3]].mean()


def test_replicas_draw_numbers_of_their_own():
    strategy = tf.distribute.OneDeviceStrategy("CPU:0")
    with strategy.scope():
        generator = random.Generator.from_seed(1)
    drawn = [float(strategy.run(lambda: generator.normal([]))) for _ in range(2)]
    assert drawn == pytest.approx([-0.87930447, -1.5822568])  # TensorFlow's, for replica 0
