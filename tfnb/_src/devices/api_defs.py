"""What the registry says of each op: its OpDef, and its ApiDef, which is the documentation."""

from __future__ import annotations

import copy
import difflib
import inspect
import re
from typing import Any

from tfnb._src.base import errors, protos
from tfnb._src.core.op_def import OpDef, load_all_ops, registry
from tfnb._src.graphdef import attributes, op_defs

# ApiDef files may hold lines of text between `field: <<END` and `END`.
_LONG_TEXT = re.compile(r"(?<=:)[ \t]*<<(\w+)[ \t]*\n(.*?)\n?^\1\b", re.DOTALL | re.MULTILINE)
_PARTS = ("in_arg", "out_arg", "attr")


def find_op(op_type: str) -> OpDef:
    if op_type not in registry:
        nearest = difflib.get_close_matches(str(op_type), list(registry), n=1)
        hint = "".join(f" The nearest is {name}." for name in nearest)
        raise errors.NotFoundError(None, None, f"There is no op named {op_type!r}.{hint}")
    return registry[op_type]


def op_def(op_type: str) -> Any:
    """The inputs, outputs and attributes of an op, as an OpDef message.

    >>> [argument.name for argument in tf.runtime.op_def("MatMul").input_arg]
    ['a', 'b']
    """
    return op_defs.op_def(find_op(op_type))


def op_list() -> Any:
    """The OpDef of every op, as an OpList message.

    >>> "Sin" in [each.name for each in tf.runtime.op_list().op]
    True
    """
    load_all_ops()
    return protos.OpList(op=map(op_def, sorted(registry)))


class ApiDefMap:
    """An ApiDef for each op. It starts from the op's declaration, and `put` overrides that.

    >>> docs = tf.runtime.ApiDefMap()
    >>> docs.put('op { graph_op_name: "Sub" summary: "Takes away." }')
    >>> docs.put('op { graph_op_name: "Sub" summary: "Subtracts." }')
    >>> docs.get("Sub").summary
    'Subtracts.'
    """

    def __init__(self) -> None:
        self._overridden: dict[str, Any] = {}

    def get(self, op_type: str) -> Any:
        """A copy of an op's ApiDef message."""
        if op_type in self._overridden:
            return copy.deepcopy(self._overridden[op_type])
        return _declared(find_op(op_type))

    def put(self, text: str | bytes) -> None:
        """Merges in an ApiDefs message in text format: all of it, or on an error none.

        Each field that it sets wins over what was there. Ops that do not exist are passed over.
        """
        merged: dict[str, Any] = {}
        for later in _parsed(text).op:
            if (name := later.graph_op_name) in registry:
                _merge(merged.setdefault(name, self.get(name)), later)
        self._overridden |= merged


def _declared(op: OpDef) -> Any:
    signature = op.signature
    summary, _, description = inspect.cleandoc(op.__doc__ or "").partition("\n")
    inputs = [argument.name for argument in signature.inputs]
    names = inputs, [argument.name for argument in signature.outputs], attributes.kinds_of(op)
    return protos.ApiDef(
        graph_op_name=op.name,
        visibility="VISIBLE",
        endpoint=[{"name": op.name}],
        arg_order=inputs,
        summary=summary,
        description=description.strip(),
        **{
            part: [{"name": name, "rename_to": name} for name in each]
            for part, each in zip(_PARTS, names, strict=True)
        },
    )


def _parsed(text: str | bytes) -> Any:
    from google.protobuf import text_encoding, text_format

    def quoted(match: re.Match[str]) -> str:
        # The blank lines keep the line numbers of errors true.
        return f'"{text_encoding.CEscape(match[2], as_utf8=True)}"' + "\n" * match[0].count("\n")

    try:
        source = text.decode() if isinstance(text, bytes) else text
        source = source.removeprefix("\ufeff").replace("\r\n", "\n")
        return text_format.Parse(_LONG_TEXT.sub(quoted, source), protos.ApiDefs())
    except (text_format.ParseError, UnicodeDecodeError) as error:
        raise errors.invalid_argument(f"Cannot read the ApiDefs: {error}") from None


def _merge(earlier: Any, later: Any) -> None:
    name = later.graph_op_name
    for part in _PARTS:
        known = {each.name: each for each in getattr(earlier, part)}
        for each in getattr(later, part):
            if each.name not in known:
                raise _misfit(f"{name} has no {part} named {each.name!r}, only {list(known)}.")
            if part == "attr" and each.HasField("default_value"):
                known[each.name].ClearField("default_value")  # or two lists would be joined
            known[each.name].MergeFrom(each)
        later.ClearField(part)
    if later.arg_order and sorted(later.arg_order) != sorted(earlier.arg_order):
        raise _misfit(f"The arg_order of {name} must name each of {list(earlier.arg_order)} once.")
    for field in ("endpoint", "arg_order"):
        if getattr(later, field):
            earlier.ClearField(field)
    body = later.description or earlier.description
    pieces = later.description_prefix, body, later.description_suffix
    later.description = "\n".join(filter(None, pieces))
    later.description_prefix = later.description_suffix = ""
    earlier.MergeFrom(later)


def _misfit(message: str) -> errors.OpError:
    return errors.FailedPreconditionError(None, None, message)
