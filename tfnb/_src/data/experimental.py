"""The functions of tf.data.experimental. Most give a function for `Dataset.apply`."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tfnb._src.base import dtypes, errors, nest
from tfnb._src.core.context import local
from tfnb._src.core.tensor import Tensor
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.data import structure
from tfnb._src.data.dataset import DatasetV2
from tfnb._src.data.functions import Traced
from tfnb._src.data.methods.base import around, made, scalar
from tfnb._src.data.methods.mapping import KEY, traced_key, traced_step
from tfnb._src.data.ops import Payloads
from tfnb._src.data.stages import mapping, selecting, sources
from tfnb._src.data.stages.stage import AUTOTUNE
from tfnb._src.library import arrays

Step = Callable[[DatasetV2], DatasetV2]


def _for_apply(method: Any) -> Callable[..., Step]:
    """The older spelling of a method."""

    def later(*args: Any, **kwargs: Any) -> Step:
        return lambda dataset: method(dataset, *args, **kwargs)

    parameters = list(inspect.signature(method).parameters.values())[1:]
    vars(later)["__signature__"] = inspect.Signature(parameters)
    later.__doc__ = f"`Dataset.{method.__name__}`, as a function for `Dataset.apply`."
    return later


bucket_by_sequence_length = _for_apply(DatasetV2.bucket_by_sequence_length)
dense_to_ragged_batch = _for_apply(DatasetV2.ragged_batch)
dense_to_sparse_batch = _for_apply(DatasetV2.sparse_batch)
enumerate_dataset = _for_apply(DatasetV2.enumerate)
group_by_window = _for_apply(DatasetV2.group_by_window)
ignore_errors = _for_apply(DatasetV2.ignore_errors)
rejection_resample = _for_apply(DatasetV2.rejection_resample)
scan = _for_apply(DatasetV2.scan)
snapshot = _for_apply(DatasetV2.snapshot)
take_while = _for_apply(DatasetV2.take_while)
unbatch = _for_apply(DatasetV2.unbatch)
unique = _for_apply(DatasetV2.unique)

Counter, RandomDataset = DatasetV2.counter, DatasetV2.random
load, sample_from_datasets = DatasetV2.load, DatasetV2.sample_from_datasets


def save(
    dataset: Any,
    path: Any,
    compression: Any = None,
    shard_func: Any = None,
    checkpoint_args: Any = None,
) -> None:
    """`Dataset.save`."""
    dataset.save(path, compression, shard_func, checkpoint_args)


def cardinality(dataset: DatasetV2) -> Tensor:
    """`Dataset.cardinality`."""
    return dataset.cardinality()


def get_single_element(dataset: DatasetV2) -> Any:
    """`Dataset.get_single_element`."""
    return dataset.get_single_element()


def get_next_as_optional(iterator: Any) -> Any:
    """`Iterator.get_next_as_optional`."""
    return iterator.get_next_as_optional()


def get_structure(dataset_or_iterator: Any) -> Any:
    """The `element_spec` of a dataset or an iterator."""
    if not hasattr(dataset_or_iterator, "element_spec"):
        raise TypeError(f"A {type(dataset_or_iterator).__name__} is no dataset or iterator.")
    return dataset_or_iterator.element_spec


def to_variant(dataset: DatasetV2) -> Tensor:
    """The tensor that holds a dataset."""
    return dataset._handle


def from_variant(variant: Tensor, structure: Any) -> DatasetV2:
    """The dataset in a tensor from `to_variant`. `structure` is its element spec."""
    return around(variant, structure)


def choose_from_datasets(
    datasets: Sequence[Any], choice_dataset: Any, stop_on_empty_dataset: bool = False
) -> DatasetV2:
    """`Dataset.choose_from_datasets`, which by default stops at an empty one, as this does not."""
    return DatasetV2.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def from_list(elements: list[Any], name: str | None = None) -> DatasetV2:
    """A dataset of these elements, whose shapes may differ.

    >>> tf.data.experimental.from_list([[1], [2, 3]]).element_spec
    TensorSpec(shape=(None,), dtype=tf.int32, name=None)
    """
    if not isinstance(elements, list) or not elements:
        raise ValueError("`elements` must be a list with something in it.")
    elements = list(map(structure.normalized, elements))
    spec = structure.common_spec(list(map(structure.spec_of, elements)))
    if spec is None:
        raise TypeError("All the elements must have one structure, and the same dtypes.")
    flat = [Payloads(structure.tensors_in(element)) for element in elements]
    return made("_ListDataset", sources.Listed, spec, name, elements=flat)


def at(dataset: DatasetV2, index: Any) -> Any:
    """The element at an index. It makes all those before it too."""
    index = scalar(index, "index")
    rest = dataset.skip(index).take(1)
    if isinstance(index, int) and local.state.graph is None:
        for element in rest:
            return element
        raise errors.OutOfRangeError(None, None, f"The dataset has no element at {index}.")
    return rest.get_single_element()


def assert_cardinality(expected_cardinality: Any) -> Step:
    """States how many elements there are, so that `len` works. Reading checks it."""
    count, label = scalar(expected_cardinality, "expected_cardinality"), "_AssertCardinalityDataset"
    return lambda dataset: dataset._alike(label, selecting.AssertCardinality, None, expected=count)


def pad_to_cardinality(cardinality: Any, mask_key: str = "valid") -> Step:
    """Adds dicts of zeros until there are that many elements. `mask_key` marks the real ones."""

    def padded(dataset: DatasetV2) -> DatasetV2:
        spec = dataset.element_spec
        if not isinstance(spec, dict) or not all(
            x.shape.is_fully_defined() for x in nest.flatten(spec)
        ):
            raise ValueError(f"The elements must be dicts of fully known shapes, not {spec!r}.")
        if dataset.cardinality() < 0 or dataset.cardinality() > cardinality:
            raise ValueError(f"The dataset must have a known length of at most {cardinality}.")
        blank = nest.map_structure(lambda x: arrays.zeros(x.shape, x.dtype), spec)
        blanks = DatasetV2.from_tensors({**blank, mask_key: False}).repeat()
        return dataset.map(lambda x: {**x, mask_key: True}).concatenate(blanks).take(cardinality)

    return padded


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Step:
    """`map` and then `batch`."""
    calls = AUTOTUNE if num_parallel_calls is None else num_parallel_calls
    return lambda dataset: dataset.map(map_func, calls).batch(batch_size, drop_remainder)


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Step:
    """`shuffle` and then `repeat`."""
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)


def parallel_interleave(
    map_func: Callable[..., Any],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: bool = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Step:
    """`interleave`, with threads."""
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, AUTOTUNE)


def parse_example_dataset(
    features: Any, num_parallel_calls: Any = 1, deterministic: bool | None = None
) -> Step:
    """Maps tf.io.parse_example over batches of records."""
    from tfnb._src.formats.records.parsing import parse_example

    return lambda dataset: dataset.map(lambda x: parse_example(x, features), num_parallel_calls)


def prefetch_to_device(device: str, buffer_size: Any = None) -> Step:
    """`prefetch`. The device is a hint: an op copies an element when it needs it."""
    return lambda dataset: dataset.prefetch(buffer_size)


def copy_to_device(target_device: str, source_device: str = "/cpu:0") -> Step:
    """Changes nothing. The device is a hint: an op copies an element when it needs it."""
    return lambda dataset: dataset


@dataclasses.dataclass
class Reducer:
    """Makes a first state from a key, the next from a state and an element, and then a result."""

    init_func: Callable[..., Any]
    reduce_func: Callable[..., Any]
    finalize_func: Callable[..., Any]


def group_by_reducer(key_func: Callable[..., Any], reducer: Reducer) -> Step:
    """Reduces the elements of each int64 key, and gives the results in the order of the keys."""

    def grouped(dataset: DatasetV2) -> DatasetV2:
        spec, initial = dataset.element_spec, Traced(reducer.init_func, [KEY])
        step, state = traced_step(reducer.reduce_func, initial.spec, spec, False)
        functions = {"key_of": traced_key(key_func, spec), "initial": initial, "step": step}
        states = dataset._then(
            "_GroupByReducerDataset", mapping.ReduceGroups, state, None, **functions
        )
        return states.map(reducer.finalize_func)

    return grouped


class TFRecordWriter:
    """Writes a dataset of strings to a TFRecord file."""

    def __init__(self, filename: Any, compression_type: Any = None) -> None:
        self._filename, self._compression_type = filename, compression_type

    def write(self, dataset: DatasetV2) -> None:
        from tfnb._src.formats.records import tfrecord

        if not structure.are_compatible(get_structure(dataset), TensorSpec([], dtypes.string)):
            raise TypeError(f"The elements must be scalar strings, not {dataset.element_spec!r}.")
        with tfrecord.TFRecordWriter(self._filename, self._compression_type) as writer:
            for record in dataset.as_numpy_iterator():
                writer.write(record)
