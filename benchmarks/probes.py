"""Figures of tfnb alone. Each needs a process in which nothing else has run.

Usage: python -m benchmarks.probes NAME, which prints the figure.
"""

from __future__ import annotations

import functools
import gc
import importlib
import multiprocessing
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

from tools.runtimes import load_tensorflow


def import_seconds() -> float:
    importlib.import_module("torch")
    start = time.perf_counter()
    importlib.import_module("tfnb")
    return time.perf_counter() - start


def long_chain_slowdown() -> float:
    """The time an op takes, forward and backward, in a chain of 100,000 over one of 10,000."""
    tf = load_tensorflow("tfnb")

    def differentiate(length: int) -> None:
        x = y = tf.constant(1.0)
        with tf.GradientTape() as tape:
            tape.watch(x)
            for _ in range(length):
                y = tf.sin(y)
        assert 0 < float(tape.gradient(y, x)) < 1

    def seconds_an_op(length: int) -> float:
        timer = timeit.Timer(lambda: differentiate(length), setup=gc.enable)
        return min(timer.repeat(repeat=3, number=1)) / length

    differentiate(10)  # imports made on first use need the usual recursion limit
    sys.setrecursionlimit(100)
    short = seconds_an_op(10_000)
    return seconds_an_op(100_000) / short


def long_trace_slowdown() -> float:
    """The time to trace an op and first run it, in a graph of 50,000 over one of 5,000."""
    tf = load_tensorflow("tfnb")

    def chain(x: Any, length: int) -> Any:
        for _ in range(length // 2):
            x = tf.sin(x) * 0.9
        return x

    def seconds_an_op(length: int) -> float:
        timer = timeit.Timer(lambda: tf.function(chain)(tf.ones(4), length), setup=gc.enable)
        return min(timer.repeat(repeat=2, number=1)) / length

    short = seconds_an_op(5_000)
    return seconds_an_op(50_000) / short


def training_growth() -> float:
    load_tensorflow("tfnb")
    return _megabytes_grown(importlib.import_module("benchmarks.programs").mlp_step(), 10_000)


def open_tape_growth() -> float:
    tf = load_tensorflow("tfnb")
    x = tf.Variable(tf.ones([16, 16]))
    with tf.GradientTape() as tape:
        kept = tf.reduce_sum(x * x)
        # The gradients of tanh and exp read their outputs, which must not keep themselves alive.
        growth = _megabytes_grown(lambda: tf.exp(tf.tanh(x * 2.0)) + x, 50_000)
    assert (tape.gradient(kept, x).numpy() == 2).all()
    return growth


def peak_memory_over_torch() -> float:
    """The rise in peak memory for a training step on 8,192 rows of four wide layers."""
    context = multiprocessing.get_context("spawn")
    with context.Pool(1, maxtasksperchild=1) as pool:
        eager, traced, by_hand = pool.map(_peak_of_a_step, ["eager", "traced", "torch"], 1)
    return max(eager, traced) / by_hand


def _peak_of_a_step(way: str) -> float:
    import resource

    load_tensorflow("tfnb")
    module = importlib.import_module(
        "benchmarks.twins" if way == "torch" else "benchmarks.programs"
    )
    call = module.wide_step()
    if way == "traced":
        call = functools.partial(sys.modules["tensorflow"].function(call.func), *call.args)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    timeit.timeit(call, number=2)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def _megabytes_grown(call: Callable[[], object], calls: int) -> float:
    """How far resident memory rises once warm, when only reference counts can free anything."""
    import psutil  # here, so that `import_seconds` is charged for all that tfnb imports

    process = psutil.Process()
    gc.disable()
    timeit.timeit(call, number=500)
    before = process.memory_info().rss
    timeit.timeit(call, number=calls)
    return (process.memory_info().rss - before) / 1e6


if __name__ == "__main__":
    print(globals()[sys.argv[1]]())
