"""The methods that choose which elements come, in what order, and when they are made."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tfnb._src.base import dtypes
from tfnb._src.core.type_spec import TensorSpec
from tfnb._src.data.functions import is_debugging
from tfnb._src.data.methods.base import DatasetBase, flag, scalar, seeds
from tfnb._src.data.stages import combining, selecting, shuffling, threads
from tfnb._src.data.stages.stage import AUTOTUNE

if TYPE_CHECKING:
    from tfnb._src.data.dataset import DatasetV2


class Ordering(DatasetBase):
    def _alike(self, label: str, stage: Any, name: str | None, **arguments: Any) -> DatasetV2:
        return self._then(label, stage, self._element_spec, name, **arguments)

    def take(self, count: Any, name: str | None = None) -> DatasetV2:
        """The first `count` elements, or all if that is -1."""
        return self._alike("_TakeDataset", selecting.Take, name, count=scalar(count, "count"))

    def skip(self, count: Any, name: str | None = None) -> DatasetV2:
        """All but the first `count` elements, or none if that is -1."""
        return self._alike("_SkipDataset", selecting.Skip, name, count=scalar(count, "count"))

    def shard(self, num_shards: Any, index: Any, name: str | None = None) -> DatasetV2:
        """One in every `num_shards` elements, starting with the one at `index`."""
        every, first = scalar(num_shards, "num_shards"), scalar(index, "index")
        return self._alike("_ShardDataset", selecting.Shard, name, num_shards=every, index=first)

    def repeat(self, count: Any = None, name: str | None = None) -> DatasetV2:
        """The elements `count` times over, or without end."""
        count = -1 if count is None else scalar(count, "count")
        return self._alike("_RepeatDataset", combining.Repeat, name, count=count)

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: Any = True,
        name: str | None = None,
    ) -> DatasetV2:
        """Draws each element at random from a buffer of the next `buffer_size`.

        >>> [int(x) for x in tf.data.Dataset.range(10).shuffle(10, seed=42)]
        [5, 9, 6, 4, 7, 1, 2, 8, 3, 0]
        """
        return self._alike(
            "_ShuffleDataset",
            shuffling.Shuffle,
            name,
            buffer_size=scalar(buffer_size, "buffer_size"),
            seeds=seeds(seed),
            reshuffle=reshuffle_each_iteration is None or bool(reshuffle_each_iteration),
        )

    def unique(self, name: str | None = None) -> DatasetV2:
        """Drops each element that has come before."""
        spec, allowed = self._element_spec, (dtypes.int32, dtypes.int64, dtypes.string)
        if not isinstance(spec, TensorSpec) or spec.dtype not in allowed:
            raise TypeError(f"`unique` needs one int32, int64 or string tensor, not {spec!r}.")
        return self._alike("_UniqueDataset", selecting.Unique, name)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> DatasetV2:
        """Drops each element whose making fails."""
        warns = flag(log_warning, "log_warning")
        return self._alike("_IgnoreErrorsDataset", selecting.IgnoreErrors, name, log_warning=warns)

    def prefetch(self, buffer_size: Any, name: str | None = None) -> DatasetV2:
        """Has a thread make up to `buffer_size` elements before they are asked for.

        With `tf.data.AUTOTUNE`, the thread starts only if elements turn out slow to make.
        """
        size = scalar(AUTOTUNE if buffer_size is None else buffer_size, "buffer_size")
        size = 0 if is_debugging() else size
        return self._alike("_PrefetchDataset", threads.Prefetch, name, buffer_size=size)
