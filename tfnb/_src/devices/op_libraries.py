"""Files of ops: Python that declares them, or a compiled extension of torch's."""

from __future__ import annotations

import functools
import inspect
import mmap
import os
import re
import runpy
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from tfnb._src.base import errors
from tfnb._src.base.log import get_logger
from tfnb._src.core.op_def import OpDef
from tfnb._src.devices import custom_ops
from tfnb._src.library.raw_ops import raw_op

_SUFFIXES = (".py", ".so", ".dylib", ".dll")
# The name of TensorFlow's shared library, and how its C++ symbols start on Unix and on Windows.
_SIGNS_OF_TENSORFLOW = (b"libtensorflow_framework", b"_ZN10tensorflow", b"@tensorflow@@")
_ATTRIBUTE_TYPES = {
    **{each.__name__: each for each in (int, float, bool, str)},
    "number": float,
    "List[int]": tuple[int, ...],
    "List[float]": tuple[float, ...],
}


def load_op_library(library_filename: str | os.PathLike[str]) -> ModuleType:
    """Loads a file of ops, and returns a module with a function for each, such as `zero_out`.

    The file is Python that uses `tfnb.runtime.op`, or a library that uses TORCH_LIBRARY.
    """
    path = Path(os.fsdecode(library_filename)).resolve()
    if not path.is_file():
        raise errors.NotFoundError(None, None, f"There is no file {str(path)!r} to load ops from.")
    ops = _python_ops(path) if path.suffix == ".py" else _compiled_ops(path)
    module = ModuleType(path.stem)
    for name, op in ops.items():
        setattr(module, name, _function_for(op, name))
        vars(module).setdefault(op.name, op)
    return module


def load_library(library_location: str | os.PathLike[str]) -> None:
    """Loads a file of ops, or each such file in a folder. The ops are then in `tf.raw_ops`."""
    path = Path(os.fsdecode(library_location))
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {str(path)!r} to load ops from.")
    found = [p for p in path.iterdir() if p.suffix in _SUFFIXES] if path.is_dir() else [path]
    for each in sorted(found):
        load_op_library(each)


def _function_for(op: OpDef, name: str) -> Callable[..., Any]:
    """As the op's function in tf.raw_ops, but it takes its arguments by position too."""
    raw = raw_op(op.name)
    parameters = inspect.signature(raw).parameters.values()
    ordered = sorted(parameters, key=lambda each: each.default is not each.empty)
    signature = inspect.Signature([p.replace(kind=p.POSITIONAL_OR_KEYWORD) for p in ordered])

    def call(*args: Any, **kwargs: Any) -> Any:
        return raw(**signature.bind(*args, **kwargs).arguments)

    vars(call)["__signature__"] = signature
    call.__name__, call.__qualname__, call.__doc__ = name, name, op.__doc__
    return call


def _python_ops(path: Path) -> dict[str, OpDef]:
    before = set(custom_ops.declared.values())
    runpy.run_path(str(path), run_name=path.stem)
    new = [op for op in custom_ops.declared.values() if op not in before]
    return {
        re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", op.name).lower(): op
        for op in new
    }


@functools.cache  # a process loads a library only once, so only then are its ops new
def _compiled_ops(path: Path) -> dict[str, OpDef]:
    if _is_for_tensorflow(path):
        raise _unloadable(
            path,
            "it was built for TensorFlow, and its kernels call TensorFlow's C++ runtime, which "
            "tfnb does not have. Write the op with tfnb.runtime.op, or build it for torch",
        )
    before = set(map(str, torch._C._jit_get_all_schemas()))
    try:
        torch.ops.load_library(str(path))
    except OSError as error:
        raise _unloadable(path, str(error.__cause__ or error)) from None
    ops = {}
    for schema in torch._C._jit_get_all_schemas():
        if str(schema) in before:
            continue
        if _fits_an_op(schema):
            ops[schema.name.partition("::")[2]] = _op_for(schema)
        else:
            get_logger().warning("%s fits no op as it is. Wrap it with tfnb.runtime.op.", schema)
    return ops


def _is_for_tensorflow(path: Path) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return any(data.find(sign) >= 0 for sign in _SIGNS_OF_TENSORFLOW)


def _unloadable(path: Path, reason: str) -> errors.OpError:
    return errors.NotFoundError(None, None, f"Cannot load {str(path)!r}: {reason}.")


def _fits_an_op(schema: Any) -> bool:
    """Whether it only makes new tensors from tensors and plain attributes."""
    given, returned = ({str(x.type) for x in xs} for xs in (schema.arguments, schema.returns))
    is_plain = given - _ATTRIBUTE_TYPES.keys() == returned == {"Tensor"}
    has_reserved_name = any(x.name in ("name", "device") for x in schema.arguments)
    return is_plain and not (schema.is_mutable or schema.overload_name or has_reserved_name)


def _op_for(schema: Any) -> OpDef:
    """A schema has no dtypes, so the outputs are taken to have that of the first input."""
    namespace, _, name = schema.name.partition("::")
    function = getattr(getattr(torch.ops, namespace), name)
    inputs = [x.name for x in schema.arguments if str(x.type) == "Tensor"]

    def kernel(*tensors: Any, **attrs: Any) -> Any:
        return function(**dict(zip(inputs, tensors, strict=True)), **attrs)

    parameters = [
        inspect.Parameter(
            each,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            annotation=custom_ops.tensor_of(f"T{index or ''}"),
        )
        for index, each in enumerate(inputs)
    ]
    parameters += [_attribute_for(x) for x in schema.arguments if x.name not in inputs]
    results = (custom_ops.tensor_of("T"),) * len(schema.returns)
    returned = results[0] if len(results) == 1 else tuple[results]  # type: ignore[valid-type]
    vars(kernel)["__signature__"] = inspect.Signature(parameters, return_annotation=returned)
    kernel.__annotations__, kernel.__doc__ = {"return": returned}, str(schema)
    op_type = f"{namespace}_{name}".title().replace("_", "")
    outputs = [y.name or f"output{index or ''}" for index, y in enumerate(schema.returns)]
    return custom_ops.op(name=op_type, outputs=outputs)(kernel)


def _attribute_for(argument: Any) -> inspect.Parameter:
    return inspect.Parameter(
        argument.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=argument.default_value if argument.has_default_value() else inspect.Parameter.empty,
        annotation=_ATTRIBUTE_TYPES[str(argument.type)],
    )
