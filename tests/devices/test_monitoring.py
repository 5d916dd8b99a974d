import math
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfnb as tf


def value(name, **labels):
    return sum(r.value for r in tf.runtime.read_metrics(name) if r.labels == labels)


def test_no_update_is_lost_between_threads():
    counter = tf.runtime.Counter("/test/events", "", "parity")
    sampler = tf.runtime.Sampler("/test/samples", [500], "")

    def work(_):
        for i in range(1000):
            cell = counter.get_cell(str(i % 2))
            cell.increment()
            cell.increase_by(2)
            cell.value()
            sampler.get_cell().add(i)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert value("/test/events", parity="0") == value("/test/events", parity="1") == 12000
    assert sampler.get_cell().value() == ((500, math.inf), (4000, 4000), 8000, 3996000, 0, 999)


def test_a_metric_made_again_starts_again():
    for _ in range(2):
        tf.runtime.Counter("/test/again", "").get_cell().increment()
    assert value("/test/again") == 1


def test_the_runtime_counts_traces_and_hits():
    @tf.function(reduce_retracing=True)
    def counted_once(x):
        return x

    for size in (1, 1, 2, 3, 3):
        counted_once(tf.ones(size))
    assert value("/tfnb/function/traces", function="counted_once") == 2
    assert value("/tfnb/function/cache_hits", function="counted_once") == 3


def test_the_runtime_counts_copies():
    tf.runtime.ensure_cpus(2)
    route, x = {"from": "CPU:0", "to": "CPU:1"}, tf.ones(5)
    before = value("/tfnb/device/copies", **route), value("/tfnb/device/copied_bytes", **route)
    with tf.device("CPU:1"):
        tf.sin(x)
    assert value("/tfnb/device/copies", **route) == before[0] + 1
    assert value("/tfnb/device/copied_bytes", **route) == before[1] + 20


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: tf.runtime.Counter("/test/c", "", "a").get_cell(), "a string for each"),
        (lambda: tf.runtime.Counter("/test/c", "", "a", "a"), "must differ"),
        (lambda: tf.runtime.Counter("/test/c", "").get_cell().increase_by(-1), "go down"),
        (lambda: tf.runtime.Gauge("/test/g", "").get_cell().set([1]), "Python number"),
        (lambda: tf.runtime.Sampler("/test/s", [2, 1], ""), "rise"),
        (lambda: tf.runtime.Sampler("/test/s", [1], "").get_cell().add(math.nan), "NaN"),
    ],
)
def test_misuse(misuse, words):
    with pytest.raises((TypeError, ValueError), match=words):
        misuse()
