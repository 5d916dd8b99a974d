"""The process that holds one runtime. Usage: python -m tools.fuzz.server RUNTIME.

It imports the runtime once and runs each batch of calls in a fork. When a call aborts or hangs,
only that fork is lost, and another takes up the rest of the batch.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tests.cases import running
from tools.fuzz.calls import Call
from tools.runtimes import load_tensorflow

SECONDS_A_CALL = 20
_TORCH_ERRORS = (RuntimeError, IndexError, TypeError)
Request = tuple[Call, bool]  # the call, and whether to trace it too


def observe(tf: Any, call: Call, traced: bool) -> dict[str, Any]:
    """The values of a call, its gradients and its static shapes, or the error of each."""
    program, inputs = running.program(tf, call), running.tensors(tf, call)

    def function(*tensors: Any) -> Any:
        result = program(*tensors)
        return [] if isinstance(result, tf.Operation) else tf.nest.flatten(result, True)

    def static_shapes() -> Any:
        concrete = tf.function(function, autograph=False).get_concrete_function(*inputs)
        return running.static_shapes(tf, concrete)

    seen = {"values": _outcome(lambda: [_plain(tf, y) for y in function(*inputs)])}
    if isinstance(seen["values"], list):
        seen["gradients"] = _outcome(
            lambda: [_plain(tf, g) for g in running.gradients(tf, function, inputs)]
        )
        if traced:
            seen["static shapes"] = _outcome(static_shapes)
    return seen


def _outcome(run: Callable[[], Any]) -> Any:
    """What `run` returns, or the class and the message of its error."""
    try:
        return run()
    except Exception as error:
        # tfnb wraps whatever a kernel raises. Its own checks raise ValueError, and torch's do not.
        cause = error.__context__
        is_raw = type(cause) in _TORCH_ERRORS and f"{str(cause).splitlines()[0]} [Op:" in str(error)
        return "torch's words" if is_raw else running.error_class(error), str(error).strip()[:200]


def _plain(tf: Any, value: Any) -> Any:
    if not isinstance(value, (tf.Tensor, tf.IndexedSlices)):
        return repr(value)
    tensor = tf.convert_to_tensor(value)
    return np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)


def observe_in_forks(tf: Any, requests: list[Request]) -> Iterator[dict[str, Any]]:
    done = 0
    while done < len(requests):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                with os.fdopen(writing, "wb", buffering=0) as pipe:
                    for request in requests[done:]:
                        signal.alarm(SECONDS_A_CALL)
                        pipe.write(pickle.dumps(observe(tf, *request)))
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as answers:
            while answers.peek(1):
                yield pickle.load(answers)
                done += 1
        _, status = os.waitpid(child, 0)
        if done < len(requests):
            yield {"values": ("abort", f"the process ended with status {status}")}
            done += 1


def main(runtime: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.environ.update(CUDA_VISIBLE_DEVICES="-1", TF_ENABLE_ONEDNN_OPTS="0")
    warnings.simplefilter("ignore")
    tf = load_tensorflow(runtime)
    while sys.stdin.buffer.peek(1):
        pickle.dump(list(observe_in_forks(tf, pickle.load(sys.stdin.buffer))), replies)
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
