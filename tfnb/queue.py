"""Queues, which hand tensors from one thread or run to another."""

from tfnb._src.library.queues.base import QueueBase
from tfnb._src.library.queues.kinds import (
    FIFOQueue,
    PaddingFIFOQueue,
    PriorityQueue,
    RandomShuffleQueue,
)

__all__ = ["FIFOQueue", "PaddingFIFOQueue", "PriorityQueue", "QueueBase", "RandomShuffleQueue"]
