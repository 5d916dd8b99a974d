"""The ops by which a graph saves and restores tensors."""

from typing import Annotated, Any

from tfnb._src.base.dtypes import DATA, DType
from tfnb._src.base.shapes import UNKNOWN, TensorShape
from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Effect, String
from tfnb._src.filesystem.paths import as_text
from tfnb._src.formats.bundle.reader import Bundle
from tfnb._src.formats.bundle.writer import write_bundle

Tensors = Annotated[list[Any], "dtypes"]


def _keys(tensor_names: Any, shape_and_slices: Any, count: int) -> list[str]:
    if not tensor_names.shape == shape_and_slices.shape == (count,):
        raise ValueError(f"There must be a name and a slice for each of the {count} tensors")
    if any(shape_and_slices):
        raise NotImplementedError("`shape_and_slices` must be empty strings")
    return [name.decode(errors="surrogateescape") for name in tensor_names]


@op(effect=Effect.WRITES_STATE, host_only=True, dtypes=DATA)
def SaveV2(
    prefix: String,
    tensor_names: String,
    shape_and_slices: String,
    tensors: Tensors,
    *,
    dtypes: tuple[DType, ...],
) -> None:
    """Writes tensors to the bundle at `prefix`."""
    keys = _keys(tensor_names, shape_and_slices, len(tensors))
    write_bundle(as_text(prefix.item()), zip(keys, dtypes, tensors, strict=True))


@SaveV2.no_gradient().shape
def _(prefix: TensorShape, *_: Any, **__: Any) -> None:
    prefix.assert_has_rank(0)


@op(outputs="tensors", effect=Effect.READS_STATE, host_only=True, dtypes=DATA)
def RestoreV2(
    prefix: String, tensor_names: String, shape_and_slices: String, *, dtypes: tuple[DType, ...]
) -> Tensors:
    """Reads tensors from the bundle at `prefix`."""
    keys, bundle = (
        _keys(tensor_names, shape_and_slices, len(dtypes)),
        Bundle(as_text(prefix.item())),
    )
    for key, dtype in zip(keys, dtypes, strict=True):
        if bundle.dtype_of(key) is not dtype:
            raise ValueError(f"{key} was saved as {bundle.dtype_of(key).name}, not {dtype.name}")
    return [bundle.tensor(key)._value for key in keys]


@RestoreV2.no_gradient().shape
def _(prefix: TensorShape, *_: Any, dtypes: tuple[DType, ...]) -> list[TensorShape]:
    prefix.assert_has_rank(0)
    return [UNKNOWN] * len(dtypes)
