"""Looking into a checkpoint without any objects to restore it to."""

from __future__ import annotations

import difflib
from typing import Any

from tfnb._src.base import errors, protos
from tfnb._src.base.dtypes import DType
from tfnb._src.filesystem import files
from tfnb._src.formats.bundle.reader import Bundle
from tfnb._src.formats.checkpoints.state_file import find_prefix


def _key(name: str | bytes) -> str:
    return name.decode(errors="surrogateescape") if isinstance(name, bytes) else name


class CheckpointReader:
    """The tensors of a checkpoint, by key. Each is read only when it is asked for."""

    def __init__(self, filepattern: Any) -> None:
        self._bundle = Bundle(find_prefix(filepattern))

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        return _key(tensor_str) in self._bundle.entries

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """The value as a NumPy array, or as a NumPy scalar or bytes if it has no axes."""
        key, keys = _key(tensor_str), self._bundle.entries
        try:
            array = self._bundle.array(key)
        except errors.NotFoundError as error:
            if key not in keys:
                near = [each for each in keys if key in each][:3]
                near = near or difflib.get_close_matches(key, list(keys)[:2000], n=3)
                error.message += f". Its nearest keys are {near}." if near else "."
            raise
        return array if array.ndim else array[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {key: self._bundle.shape_of(key) for key in self._bundle.entries}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        return {key: self._bundle.dtype_of(key) for key in self._bundle.entries}

    def debug_string(self) -> bytes:
        """A line for each tensor, with its dtype and shape."""
        names = {number: name for name, number in protos.DataType.items()}
        lines = [
            f"{key} ({names.get(entry.dtype)}) [{','.join(map(str, self._bundle.shape_of(key)))}]\n"
            for key, entry in self._bundle.entries.items()
        ]
        return "".join(lines).encode(errors="surrogateescape")


def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    """A reader for the checkpoint with this prefix, or for the latest one in this folder.

    >>> path = tf.train.Checkpoint(w=tf.Variable([1.0, 2.0])).write("ram://read/ckpt")
    >>> tf.train.load_checkpoint(path).get_tensor("w/.ATTRIBUTES/VARIABLE_VALUE")
    array([1., 2.], dtype=float32)
    """
    try:
        return CheckpointReader(ckpt_dir_or_file)
    except errors.NotFoundError as error:
        if files.isdir(ckpt_dir_or_file):
            raise ValueError(error.message) from None
        raise


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    """The key and shape of each tensor in a checkpoint, in order. Only the index is read."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    """One tensor of a checkpoint, as NumPy data."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))
