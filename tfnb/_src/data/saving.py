"""Dataset.save and Dataset.load, in TensorFlow's layout.

A folder has the element spec, a note that names a run, and under that run a folder for each shard.
The note is written last, so a save that fails leaves the one before it readable.
"""

from __future__ import annotations

import contextlib
import secrets
import time
from typing import Any

from tfnb._src.base import dtypes, errors, nest, protos
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.data import structure
from tfnb._src.data.dataset import DatasetV2
from tfnb._src.data.functions import Bound
from tfnb._src.data.methods.mapping import traced_key
from tfnb._src.data.stages import files as file_stages
from tfnb._src.data.stages.selecting import AssertCardinality
from tfnb._src.data.stages.stage import AUTOTUNE, Run
from tfnb._src.filesystem import files, paths, streams
from tfnb._src.formats import messages
from tfnb._src.formats.records import compression, tensors
from tfnb._src.formats.records.tfrecord import TFRecordWriter
from tfnb._src.formats.saved_model import structures
from tfnb._src.library.arrays import constant

_SPEC, _NOTE, _VERSION = "dataset_spec.pb", "snapshot.metadata", 2


def _compression(kind: Any) -> str:
    return compression.checked(None if kind == "NONE" else kind)


def _require_dense(spec: Any) -> None:
    for leaf in nest.flatten(spec):
        if not isinstance(leaf, TensorSpec):
            raise NotImplementedError(f"A saved dataset can hold only dense tensors, not {leaf!r}.")


def save(dataset: DatasetV2, path: Any, kind: Any, shard_func: Any) -> None:
    spec, path, kind = dataset.element_spec, paths.as_text(path), _compression(kind)
    _require_dense(spec)
    key, run = traced_key(shard_func or (lambda *_: 0), spec), Run()
    shard_of = Bound(key, structure.payloads_in(key.captures)).opened(run)
    run_id, writers, count = str(secrets.randbits(63)), {}, 0
    files.makedirs(paths.join(path, run_id))
    with contextlib.ExitStack() as opened:
        for element in dataset._handle._value.open(run):
            shard = int(shard_of(*element)[0])
            if shard not in writers:
                folder = paths.join(path, run_id, f"{shard:08}.shard")
                files.makedirs(folder)
                writer = TFRecordWriter(paths.join(folder, f"{0:08}.snapshot"), kind)
                writers[shard] = opened.enter_context(writer)
            for part in element:
                writers[shard].write(tensors.serialized(part))
            count += 1
    note = protos.SnapshotMetadataRecord(
        run_id=run_id,
        creation_timestamp=time.time_ns() // 1000,
        version=_VERSION,
        dtype=[part.dtype.as_datatype_enum for part in nest.flatten(spec)],
        num_elements=count,
        finalized=True,
    )
    streams.write_bytes(paths.join(path, _SPEC), structures.encode(spec).SerializeToString())
    streams.write_bytes(paths.join(path, _NOTE), note.SerializeToString())


def load(path: Any, spec: Any, kind: Any, reader_func: Any) -> DatasetV2:
    path, kind = paths.as_text(path), _compression(kind)
    with messages.parsing(note_path := paths.join(path, _NOTE)):
        note = protos.SnapshotMetadataRecord.FromString(streams.read_bytes(note_path))
        if not note.finalized or not note.run_id:
            raise ValueError("the dataset was not saved to its end")
    if note.version != _VERSION:
        raise errors.UnimplementedError(None, None, f"{path} has the layout of another version.")
    if spec is None:
        with messages.parsing(spec_path := paths.join(path, _SPEC)):
            spec = structures.decode(
                protos.StructuredValue.FromString(streams.read_bytes(spec_path))
            )
    _require_dense(spec)
    run = paths.inside(path, note.run_id)
    names = sorted(files.listdir(run)) if note.num_elements else []
    folders = constant([paths.join(run, name) for name in names], dtypes.string)

    def shard(folder: Any) -> DatasetV2:
        pieces = DatasetV2.list_files(folder + "/*.snapshot", shuffle=False)
        return pieces._then("_Shard", file_stages.Tensors, spec, None, compression=kind)

    shards = DatasetV2.from_tensor_slices(folders).map(shard)
    if reader_func is not None:
        return shards.apply(reader_func)
    whole = shards.interleave(lambda each: each, AUTOTUNE)
    return whole._alike("_LoadDataset", AssertCardinality, None, expected=note.num_elements)
