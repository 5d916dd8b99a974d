"""Numbers to text, and back."""

import contextlib
import math
import re
from typing import Any

import numpy as np

from tfnb._src.base import dtypes
from tfnb._src.base.dtypes import DATA, INDEX, DType
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import OutType, String, T
from tfnb._src.ops.strings.elements import check_choice, each, elements, elementwise


@elementwise
@op(T=DATA, host_only=True)
def AsString(
    input: T,
    *,
    T: DType,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
) -> String:
    """Each element as C's printf writes it. `fill` is one of its flags."""
    is_inexact = T.is_floating or T.is_complex
    check_choice("fill", fill, "", " ", "+", "-", "0", "#")
    if not is_inexact and T is not dtypes.string and (scientific or shortest or precision >= 0):
        raise ValueError(f"A precision or a notation is not for the dtype {T.name}")
    if scientific and shortest:
        raise ValueError("Choose scientific or shortest notation, but not both")
    if T.is_bool:
        return each(lambda x: b"true" if x else b"false", input)
    if T is dtypes.string and width <= 0:
        return input

    kind = "g" if shortest else "e" if scientific else "f" if is_inexact else "d"
    sizes = (
        f"{width if width > 0 else ''}{f'.{precision}' if precision >= 0 and is_inexact else ''}"
    )
    flag = "" if T.is_unsigned and fill in "+ " else fill
    template = f"%{flag}{sizes}{'s' if T is dtypes.string else kind}".encode()
    if not is_inexact:
        return each(template.__mod__, input)
    unpadded = template.replace(b"%0", b"%") if fill == "0" else template

    def number(x: float) -> bytes:
        return (template if math.isfinite(x) else unpadded) % x

    return each(
        (lambda z: b"(%s,%s)" % (number(z.real), number(z.imag))) if T.is_complex else number, input
    )


_HEXADECIMAL = re.compile(rb"\s*[-+]?0[xX]")


def parse_number(text: bytes, dtype: DType) -> Any:
    """The Python number that a text spells. Raises ValueError if it spells none that fits."""
    if b"_" not in text:  # Python allows it between digits
        if dtype.is_floating:
            return float.fromhex(text.decode()) if _HEXADECIMAL.match(text) else float(text)
        number = int(text)
        if dtype.min <= number <= dtype.max and not (dtype.is_unsigned and b"-" in text):
            return number
    raise ValueError


@elementwise
@op(out_type=INDEX | {dtypes.float32, dtypes.float64, dtypes.uint32, dtypes.uint64}, host_only=True)
def StringToNumber(string_tensor: String, *, out_type: DType = dtypes.float32) -> OutType:
    """The number that each string spells."""

    def parse(text: bytes) -> Any:
        try:
            return parse_number(text, out_type)
        except ValueError:
            raise ValueError(
                f"Could not convert the string {text!r:.80} to {out_type.name}"
            ) from None

    with np.errstate(over="ignore"):
        # Python reads plain decimals as TensorFlow does, and NumPy refuses what does not fit.
        signs = b"0123456789.eE+" + b"-" * (not out_type.is_unsigned)
        if not b"".join(elements(string_tensor)).translate(None, signs):
            with contextlib.suppress(ValueError, OverflowError):
                return each(float if out_type.is_floating else int, string_tensor, out_type)
        return each(parse, string_tensor, out_type)
