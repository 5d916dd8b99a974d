"""Ops that users declare. They are made as ours are, but their kernels are checked as they run."""

from __future__ import annotations

import functools
import traceback
import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

import numpy as np
import torch

from tfnb._src.base import dtypes, errors, nest, shapes
from tfnb._src.base.dtypes import DType
from tfnb._src.core.kernel_adapters import Kernel
from tfnb._src.core.op_def import OpDef, registry
from tfnb._src.core.signature import Argument, Effect, Signature
from tfnb._src.library.functional import gradient_registry
from tfnb._src.library.raw_ops import raw_op

declared: dict[str, OpDef] = {}


def tensor_of(dtype: DType | str) -> Any:
    """The annotation of a tensor of one dtype, or given a string, of that type attribute.

    `T` is `tensor_of("T")`.
    """
    return Annotated[torch.Tensor, dtype if isinstance(dtype, str) else dtypes.as_dtype(dtype)]


def op(
    *,
    name: str | None = None,
    outputs: str | Sequence[str] = "output",
    effect: Effect = Effect.NONE,
    host_only: bool = False,
    **allowed: Iterable[DType],
) -> Callable[[Kernel], OpDef]:
    """Declares an op from a kernel on torch tensors, in place of any earlier one of yours.

    >>> from tfnb.runtime import FLOATING, T, op
    >>> @op(T=FLOATING)
    ... def Cube(x: T) -> T:
    ...     return x * x * x
    >>> Cube.gradients(lambda upstream, x: 3 * x * x * upstream)
    >>> x = tf.Variable(2.0)
    >>> with tf.GradientTape() as tape:
    ...     y = Cube(x)
    >>> float(y), float(tape.gradient(y, x))
    (8.0, 12.0)

    Args:
        name: The op's type, if that is not the kernel's name.
        outputs: The name of each output.
        effect: What the op does besides computing its outputs.
        host_only: The op cannot run on a GPU.
        allowed: The dtypes that each type attribute accepts.
    """
    types = {attr: _dtype_set(each) for attr, each in allowed.items()}
    output_names = [outputs] if isinstance(outputs, str) else list(outputs)

    def declare(kernel: Kernel) -> OpDef:
        op_type = name or kernel.__name__
        if not (op_type.isidentifier() and op_type.isascii() and op_type[0].isalpha()):
            raise ValueError(f"{op_type!r} cannot name an op. Pass a `name` such as 'ZeroOut'.")
        if op_type in registry and op_type not in declared:
            raise errors.AlreadyExistsError(
                None, None, f"{op_type} is built in. Take another name."
            )
        signature = _signature_of(kernel, op_type, types, output_names)
        registry.pop(op_type, None)
        gradient_registry.registered.pop(op_type, None)  # that was the earlier op's
        raw_op.cache_clear()
        checked = _checked(kernel, signature)
        made = declared[op_type] = OpDef(op_type, checked, signature, effect, host_only=host_only)
        if not any(output.is_list for output in signature.outputs):
            unknown = [shapes.UNKNOWN] * len(signature.outputs)
            made.shape(lambda *_, **__: signature.as_result(unknown))
        return made

    return declare


def _dtype_set(types: Any) -> frozenset[DType]:
    return frozenset(map(dtypes.as_dtype, [types] if isinstance(types, (DType, str)) else types))


def _signature_of(
    kernel: Kernel, op_type: str, allowed: dict[str, frozenset[DType]], output_names: list[str]
) -> Signature:
    hints = typing.get_type_hints(kernel, include_extras=True)
    if "return" not in hints:
        raise TypeError(f"{op_type} must say what it returns, as in `-> T`.")
    count = (
        len(typing.get_args(hints["return"])) if typing.get_origin(hints["return"]) is tuple else 1
    )
    if count != len(output_names):
        raise TypeError(f"{op_type} has {count} outputs, so `outputs` needs that many names.")
    signature = Signature(kernel, allowed, output_names)
    known = {argument.type_attr for argument in signature.inputs} | {*signature.attribute_readers}
    for attr in (*allowed, *(output.type_attr for output in signature.outputs)):
        if attr is not None and attr not in known:
            raise TypeError(f"No input or attribute of {op_type} gives the dtype {attr!r}.")
    return signature


def _checked(kernel: Kernel, signature: Signature) -> Kernel:
    """A mistake in a kernel would otherwise show far away, as a tensor that is not what it says."""

    @functools.wraps(kernel)
    def run(*inputs: Any, **attrs: Any) -> Any:
        # One payload stands for every 1.0 in the process, so a kernel must not get to write to it.
        inputs = tuple(x.clone() if torch.is_tensor(x) and not x.ndim else x for x in inputs)
        tensors = list(filter(torch.is_tensor, nest.flatten(inputs)))
        versions = [x._version for x in tensors]
        try:
            with torch.no_grad():
                result = kernel(*inputs, **attrs)
        except (errors.OpError, MemoryError, torch.OutOfMemoryError, NotImplementedError):
            raise
        except Exception as error:
            raise ValueError(_with_line(error, kernel)) from error
        if versions != [x._version for x in tensors]:
            raise ValueError("The kernel has changed an input. It must work on a `.clone()`")
        types = _torch_types(signature, inputs, signature.defaults | attrs)
        return _checked_result(signature, result, types)

    return run


def _with_line(error: Exception, kernel: Kernel) -> str:
    message = f"{type(error).__name__}: {error}".partition("\n")[0]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.name == kernel.__name__]
    return f"{message}, at line {own[-1].lineno} of the kernel: {own[-1].line}" if own else message


def _torch_types(signature: Signature, inputs: Any, attrs: dict[str, Any]) -> dict[Any, Any]:
    """torch's dtype for each type attribute that the kernel's arguments reveal."""
    types = {name: value._torch for name, value in attrs.items() if isinstance(value, DType)}
    for argument, value in zip(signature.inputs, inputs, strict=True):
        first = value[0] if argument.is_list and not argument.is_mixed else value
        if argument.type_attr and torch.is_tensor(first):
            types[argument.type_attr] = first.dtype
    return types


def _checked_result(signature: Signature, result: Any, types: dict[Any, Any]) -> Any:
    outputs = signature.outputs
    if len(outputs) == 1:
        return _checked_output(outputs[0], result, types)
    if outputs and (not isinstance(result, (tuple, list)) or len(result) != len(outputs)):
        raise ValueError(f"The kernel must return {len(outputs)} tensors, not {result!r:.80}")
    return [_checked_output(output, result[i], types) for i, output in enumerate(outputs)]


def _checked_output(output: Argument, value: Any, types: dict[Any, Any]) -> Any:
    wanted = output.dtype._torch if output.dtype else types.get(output.type_attr)

    def check(item: Any) -> Any:
        if output.dtype is dtypes.string and getattr(item, "dtype", None) != np.dtype(object):
            raise ValueError(f"The kernel must return {output.name!r} as an object array of bytes")
        if wanted is not None and (not torch.is_tensor(item) or item.dtype is not wanted):
            found = item.dtype if torch.is_tensor(item) else type(item).__name__
            raise ValueError(f"The kernel must return {output.name!r} as {wanted}, not {found}")
        return item.detach() if torch.is_tensor(item) else item

    return list(map(check, value)) if output.is_list else check(value)
