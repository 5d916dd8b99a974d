"""How what tfnb did differs from what TensorFlow did."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

TOLERANCES = {"float16": 1e-2, "bfloat16": 6e-2, "float32": 1e-4, "complex64": 1e-4}
DOUBLE_TOLERANCE = 1e-7

# TensorFlow's own gaps, where tfnb may give an answer: no kernel for a dtype or a rank, no
# gradient for an op, or a crash.
_GAPS = {"NotFoundError", "UnimplementedError", "LookupError", "abort"}
_NO_KERNEL = re.compile("Could not find device for node|No registered .* OpKernel")

Difference = tuple[str, str]  # its kind, and the details


def difference(ours: Any, theirs: Any, tolerance: float, gradients: bool) -> Difference | None:
    """The first difference. An error is a tuple of its class and message; a result is a list."""
    for aspect, expected in theirs.items():
        seen = ours[aspect]
        if aspect == "gradients" and not gradients:
            continue
        if isinstance(expected, tuple) or isinstance(seen, tuple):
            return _of_errors(aspect, seen, expected)
        if len(seen) != len(expected):
            return f"{aspect}: count", f"{len(seen)}, not {len(expected)}"
        for index, pair in enumerate(zip(seen, expected, strict=True)):
            if aspect != "static shapes":
                found = _of_arrays(*pair, tolerance)
            else:
                found = _of_shapes(*pair, theirs["values"][index])
            if found:
                return f"{aspect}: {found[0]}", f"[{index}] {found[1]}"
    return _of_whole_steps(ours.get("whole step", []), tolerance)


def _of_whole_steps(pairs: Any, tolerance: float) -> Difference | None:
    """tfnb's graphs are held to its own eager results."""
    if isinstance(pairs, tuple):
        return f"whole step: {pairs[0]}", pairs[1]
    found = (_of_arrays(traced, eager, tolerance) for eager, traced in pairs)
    return next(((f"whole step: {kind}", details) for kind, details in filter(None, found)), None)


def _of_errors(aspect: str, seen: Any, expected: Any) -> Difference | None:
    ours, theirs = (x if isinstance(x, tuple) else ("a result", str(x)) for x in (seen, expected))
    if ours[0] != "abort" and (theirs[0] in _GAPS or _NO_KERNEL.search(theirs[1])):
        return None
    # Where the values agree, it is no fault to differentiate or trace what TensorFlow cannot.
    if ours[0] == theirs[0] or (aspect != "values" and isinstance(expected, tuple)):
        return None
    return f"{aspect}: {ours[0]}, not {theirs[0]}", f"{ours[1][:200]} | {theirs[1][:200]}"


def _of_arrays(seen: Any, expected: Any, tolerance: float) -> Difference | None:
    if isinstance(seen, str) or isinstance(expected, str):
        return None if str(seen) == str(expected) else ("type", f"{seen!r}, not {expected!r}")
    if seen.dtype != expected.dtype:
        return "dtype", f"{seen.dtype}, not {expected.dtype}"
    if seen.shape != expected.shape:
        return "shape", f"{seen.shape}, not {expected.shape}"
    name, kind = expected.dtype.name, "numbers"
    if "float" in name or "complex" in name:
        seen, expected = (
            x.astype("complex128" if "x" in name else "float64") for x in (seen, expected)
        )
        is_finite = np.isfinite(expected)
        rtol = TOLERANCES.get(name, DOUBLE_TOLERANCE) * tolerance
        # Sums cancel, so a small element may be as far off as the large ones beside it.
        atol = rtol * max(np.quantile(abs(expected[is_finite]), 0.5) if is_finite.any() else 0, 1)
        wrong = ~np.isclose(seen, expected, rtol, atol, equal_nan=True)
        kind = "numbers" if (wrong & is_finite & np.isfinite(seen)).any() else "NaN or Inf"
    else:
        wrong = np.array(seen != expected)
    if not wrong.any():
        return None
    where = np.flatnonzero(wrong)[:4]
    return kind, f"at {where}: {seen.reshape(-1)[where]}, not {expected.reshape(-1)[where]}"


def _of_shapes(seen: Any, expected: Any, value: Any) -> Difference | None:
    """Ours must be true, and say at least as much as a true one of TensorFlow's."""
    if isinstance(value, str):
        return None
    if not _fits(value.shape, seen):
        return "false", f"{seen}, though the value has {value.shape}"
    is_less = _fits(value.shape, expected) and not _fits(seen, expected)
    return ("less is known", f"{seen}, not {expected}") if is_less else None


def _fits(shape: Any, pattern: Any) -> bool:
    if pattern is None or shape is None:
        return pattern is None
    pairs = zip(shape, pattern, strict=False)
    return len(shape) == len(pattern) and all(wanted in (None, size) for size, wanted in pairs)
