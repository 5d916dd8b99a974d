"""The small value classes of tf.distribute, and those that only tune a reduction."""

from __future__ import annotations

import dataclasses
import enum
from typing import Any, NamedTuple


class ReduceOp(enum.Enum):
    """How the values of the replicas become one. Its name in any case will do as well.

    >>> tf.distribute.ReduceOp("mean")
    <ReduceOp.MEAN: 'MEAN'>
    """

    SUM = "SUM"
    MEAN = "MEAN"

    @classmethod
    def _missing_(cls, value: object) -> Any:
        return cls.__members__.get(value.upper()) if isinstance(value, str) else None


@dataclasses.dataclass(frozen=True)
class ValueContext:
    """Says which replica a value is being made for."""

    replica_id_in_sync_group: int = 0
    num_replicas_in_sync: int = 1


@dataclasses.dataclass(frozen=True)
class InputContext:
    """Says which share of the input a worker is to read.

    >>> tf.distribute.InputContext(num_replicas_in_sync=4).get_per_replica_batch_size(64)
    16
    """

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        size, left_over = divmod(global_batch_size, self.num_replicas_in_sync)
        if left_over:
            raise ValueError(
                f"A `global_batch_size` of {global_batch_size} cannot be shared evenly among "
                f"{self.num_replicas_in_sync} replicas."
            )
        return size


class RunOptions(NamedTuple):
    """Hints for compiling to a TPU. They have no effect."""

    experimental_enable_dynamic_batch_size: bool = True
    experimental_bucketizing_dynamic_shape: bool = False
    experimental_xla_options: Any = None


class CommunicationImplementation(enum.Enum):
    """A hint, with no effect: tensors on a CPU travel by gloo, and those on a GPU by NCCL."""

    AUTO = "AUTO"
    RING = "RING"
    NCCL = "NCCL"


@dataclasses.dataclass
class CommunicationOptions:
    """`timeout_seconds` limits the wait for other workers. The rest are hints, with no effect."""

    bytes_per_pack: int = 0
    timeout_seconds: float | None = None
    implementation: CommunicationImplementation = CommunicationImplementation.AUTO

    def __post_init__(self) -> None:
        if self.bytes_per_pack < 0:
            raise ValueError(f"`bytes_per_pack` cannot be negative: {self.bytes_per_pack}.")
        self.implementation = CommunicationImplementation(self.implementation)


class CrossDeviceOps:
    """A hint at how to add values up across devices. They are always added on the first."""


@dataclasses.dataclass
class ReductionToOneDevice(CrossDeviceOps):
    """A hint, with no effect."""

    reduce_to_device: Any = None
    accumulation_fn: Any = None

    def __post_init__(self) -> None:
        if self.accumulation_fn is not None:
            raise ValueError("`accumulation_fn` is not supported: values are added by tf.add_n.")


@dataclasses.dataclass
class _Packing(CrossDeviceOps):
    num_packs: int = 1

    def __post_init__(self) -> None:
        if self.num_packs < 0:
            raise ValueError(f"`num_packs` cannot be negative: {self.num_packs}.")


class NcclAllReduce(_Packing):
    """A hint, with no effect."""


class HierarchicalCopyAllReduce(_Packing):
    """A hint, with no effect."""
