"""tf.data: input pipelines. docs/data.md describes it."""

from tfnb._src.data.dataset import DatasetV2 as Dataset
from tfnb._src.data.iterator import Iterator, IteratorSpec, NumpyIterator
from tfnb._src.data.methods.base import DatasetSpec
from tfnb._src.data.options import Options, ThreadingOptions
from tfnb._src.data.stages.stage import AUTOTUNE
from tfnb._src.data.stages.stage import INFINITE as INFINITE_CARDINALITY
from tfnb._src.data.stages.stage import UNKNOWN as UNKNOWN_CARDINALITY

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "Dataset",
    "DatasetSpec",
    "Iterator",
    "IteratorSpec",
    "NumpyIterator",
    "Options",
    "ThreadingOptions",
]

_LAZY = {
    name: f"tfnb._src.data.readers:{name}V2"
    for name in ["FixedLengthRecordDataset", "TFRecordDataset", "TextLineDataset"]
}
