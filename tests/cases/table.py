"""Case tables: small TensorFlow programs, each of which drives every check of its op.

A table is data, and imports no runtime, so that real TensorFlow can run it too. `make cases`
records what TensorFlow did.
"""

import dataclasses
import importlib
import pkgutil
import textwrap
import zlib
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


@dataclasses.dataclass
class Case:
    ops: tuple[str, ...]
    source: str
    inputs: dict[str, np.ndarray]
    smooth: bool
    traced: bool
    any_size: bool
    any_rank: bool
    tolerance: float

    @property
    def key(self):
        """Names the recorded result. It changes when the program or an input does."""
        inputs = [
            f"{name}:{array.dtype.name}{list(array.shape)}" for name, array in self.inputs.items()
        ]
        values = repr([array.tolist() for array in self.inputs.values()])
        checksum = zlib.crc32((self.source + values).encode())
        return f"{self.source.splitlines()[-1][:70]} {' '.join(inputs)} #{checksum:08x}"


class Table(list):
    def add(
        self,
        ops,
        source,
        /,
        *,
        smooth=True,
        traced=True,
        any_size=True,
        any_rank=True,
        tolerance=1,
        **inputs,
    ):
        """Adds a case.

        Args:
            ops: The ops that this is a case of, with spaces between. Each must appear in the
                traced graph of the case or of its gradient.
            source: An expression, or statements that end in one, over `tf`, `np` and the inputs.
                It gives a nest of tensors, or raises.
            smooth: Finite differences hold at these inputs. TensorFlow's gradient is compared
                either way, so ties, kinks and NaNs make good cases.
            traced, any_size, any_rank: The program can be traced; with unknown sizes; with
                unknown ranks. The last two are skipped anyway where TensorFlow could not.
            tolerance: A multiple of the usual tolerance for the dtype.
            inputs: Arrays, which the program gets as tensors.
        """
        arrays = {name: _as_array(value) for name, value in inputs.items()}
        source = textwrap.dedent(source).strip()
        options = smooth, traced, any_size, any_rank, tolerance
        self.append(Case(tuple(ops.split()), source, arrays, *options))


def _as_array(value):
    """Python data gets TensorFlow's dtypes, not NumPy's."""
    array = np.asarray(value)
    if array.dtype.kind in "SU":
        return np.asarray(value, dtype=object)
    if isinstance(value, (np.ndarray, np.generic)):
        return array
    return array.astype({"f": "float32", "i": "int32"}.get(array.dtype.kind, array.dtype))


def floats(*shape, low=-2.0, high=2.0, dtype="float32", seed=0):
    """Distinct numbers that stay clear of each other and of the ends, the same every time."""
    count = int(np.prod(shape))
    random = np.random.RandomState(zlib.crc32(repr((shape, seed)).encode()))
    spread = (random.permutation(count) + random.uniform(0.25, 0.75, count)) / max(count, 1)
    values = np.round(low + (high - low) * spread, 4).reshape(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * floats(*shape, low=low, high=high, seed=seed + 100)
    return np.asarray(values).astype(dtype)


def ints(*shape, low=0, high=10, dtype="int32", seed=0):
    """Integers from `low` up to but without `high`, the same every time."""
    random = np.random.RandomState(zlib.crc32(repr((shape, seed)).encode()))
    return np.asarray(random.randint(low, high, shape, dtype="int64")).astype(dtype)


def families():
    return [module.name for module in pkgutil.iter_modules([str(HERE / "tables")])]


def load(family):
    return importlib.import_module(f"tests.cases.tables.{family}").table


def recording_path(family):
    return HERE / "recorded" / f"{family}.json"
