"""State other than variables that a SavedModel can hold: files, and resources such as tables."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tfnb._src.base import dtypes
from tfnb._src.core import context, scopes
from tfnb._src.core.conversion import eager_constant
from tfnb._src.core.devices import HOST
from tfnb._src.core.tensor import Tensor
from tfnb._src.filesystem import paths
from tfnb._src.values.trackable import AutoTrackable, Trackable


class Asset(Trackable):
    """A file that is copied into a SavedModel. It converts to a tensor that holds its path.

    After loading, that is the path of the copy.

    >>> tf.io.write_file("ram://words.txt", "one two")
    >>> module = tf.Module()
    >>> module.words = tf.saved_model.Asset("ram://words.txt")
    >>> tf.saved_model.save(module, "ram://with_words")
    >>> tf.saved_model.load("ram://with_words").words.asset_path.numpy()
    b'ram://with_words/assets/words.txt'
    """

    def __init__(self, path: Any) -> None:
        encoded = paths.as_text(path).encode(errors="surrogateescape")
        self._path = eager_constant(encoded, dtypes.string, HOST)

    @property
    def asset_path(self) -> Tensor:
        """The path, as a scalar string."""
        return self._path

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return self._path


class TrackableResource(AutoTrackable):
    """A resource that a SavedModel can make again.

    A subclass writes `_create_resource` and `_initialize` in ops. Saving traces them, and loading
    runs those traces.
    """

    _resource_handle: Any = None
    _resource_device = ""

    def __init__(self, device: str = "") -> None:
        self._resource_device = device

    def _create_resource(self) -> Tensor:
        """Returns the handle of a new resource."""
        raise NotImplementedError(f"{type(self).__name__} needs a `_create_resource` method.")

    def _initialize(self) -> Any:
        """Gives the resource its first contents."""

    def _destroy_resource(self) -> Any:
        """Frees what Python would not. It is saved for TensorFlow, and tfnb never calls it."""

    @property
    def resource_handle(self) -> Tensor:
        """The handle. It is made when first needed, outside any function being traced."""
        if self._resource_handle is None:
            with self._at_home():
                self._resource_handle = self._create_resource()
        return self._resource_handle

    @contextlib.contextmanager
    def _at_home(self) -> Iterator[None]:
        with context.building(context.plain_graph()), scopes.device(self._resource_device or None):
            yield
