"""Runs Keras programs on a runtime, tfnb or TensorFlow, and describes their results as JSON."""

import contextlib
import importlib
import warnings
from pathlib import Path

import numpy as np

FAMILIES = ("layers", "parts", "training")


def programs(family):
    """Functions of `tf`, by name. Each returns its steps: functions to be called in turn."""
    return importlib.import_module(f"tests.keras.{family}").PROGRAMS


def recording_path(family):
    return Path(__file__).parent / "recorded" / f"{family}.json"


def observe(tf, program, on_error=None):
    """What each step of a program gives. On TensorFlow, `on_error` describes a step that fails."""
    tf.keras.backend.clear_session(free_memory=False)
    tf.keras.utils.set_random_seed(7)
    results = {}
    with warnings.catch_warnings(action="ignore"):
        for name, step in program(tf).items():
            with on_error(results, name) if on_error else contextlib.nullcontext():
                results[name] = [_summary(tf, leaf) for leaf in tf.nest.flatten(step())]
    tf.random.set_seed(None)
    return results


def _summary(tf, value):
    """The dtype and shape, and a few sums that any wrong or misplaced element would change."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, tf.SparseTensor):
        value = tf.sparse.to_dense(value)
    elif isinstance(value, tf.RaggedTensor):
        value = value.to_tensor()
    array = tf.convert_to_tensor(value).numpy()
    facts = f"{tf.convert_to_tensor(value).dtype.name}{list(np.shape(array))}"
    if facts.startswith("string"):
        return f"{facts} {np.ravel(array).tolist()}"
    flat = np.ravel(array).astype(np.float64)
    sums = [np.abs(flat).sum(), *(flat @ np.cos(np.arange(flat.size) * k) for k in (0, 1.7, 0.3))]
    return [facts, *(float(f"{each:.7g}") for each in sums)]
