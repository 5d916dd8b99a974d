"""tf.io's parsers of Example and SequenceExample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfnb._src.base import dtypes, nest, protos
from tfnb._src.base.shapes import SCALAR
from tfnb._src.core.context import executing_eagerly
from tfnb._src.core.conversion import convert_to_tensor
from tfnb._src.core.payloads import strings
from tfnb._src.formats.records import columns, features
from tfnb._src.formats.records.ops import ParseFeatures
from tfnb._src.library.arrays import reshape

_OF_EXAMPLES: dict[type, Any] = {
    features.FixedLenFeature: columns.Dense,
    features.FixedLenSequenceFeature: columns.Padded,
    features.VarLenFeature: columns.VarLen,
    features.SparseFeature: columns.Sparse,
    features.RaggedFeature: columns.Ragged,
}
_OF_LISTS: dict[type, Any] = {
    features.FixedLenSequenceFeature: columns.Padded,
    features.VarLenFeature: columns.VarLen,
    features.RaggedFeature: columns.Ragged,
}
Features = Mapping[str, Any]


def parse_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """The features of a vector of serialized Examples, each with a row for every example.

    >>> one = tf.train.Feature(int64_list=tf.train.Int64List(value=[7]))
    >>> record = tf.train.Example(features={"feature": {"n": one}}).SerializeToString()
    >>> wanted = {"n": tf.io.FixedLenFeature([], tf.int64, default_value=-1)}
    >>> tf.io.parse_example([record, b""], wanted)["n"].numpy()
    array([ 7, -1])
    """
    return _parsed(_records(serialized), features, {}, name)[0]


def parse_single_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """The features of one serialized Example."""
    return _parsed(_single(serialized), features, {}, name)[0]


def parse_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], ...]:
    """The context and the feature lists of SequenceExamples, and the padded lists' lengths."""
    serialized = _records(serialized)
    return _parsed(serialized, context_features or {}, sequence_features or {}, name)


def parse_single_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], ...]:
    """The context and the feature lists of one serialized SequenceExample."""
    return _parsed(_single(serialized), context_features or {}, sequence_features or {}, name)[:2]


def _records(serialized: Any) -> Any:
    serialized = convert_to_tensor(serialized, dtype_hint=dtypes.string)
    if serialized.dtype is not dtypes.string:
        kind = ValueError if executing_eagerly() else TypeError
        raise kind(f"`serialized` must be strings, not {serialized.dtype.name}.")
    return serialized


def _single(serialized: Any) -> Any:
    serialized = _records(serialized)
    if serialized.shape.rank not in (0, None):
        raise ValueError(
            f"Input serialized must be a scalar, not of shape {serialized.shape}. For a batch, use "
            "tf.io.parse_example."
        )
    serialized.set_shape(SCALAR)
    return serialized


def _parsed(serialized: Any, context: Features, lists: Features, name: Any) -> tuple[Any, ...]:
    if not context and not lists:
        raise ValueError("There must be at least one feature to parse.")
    outer = serialized.shape.with_rank(1) if serialized.shape.rank is None else serialized.shape
    if len(outer) > 1:
        raise ValueError(f"`serialized` must be a scalar or a vector, not of shape {outer}.")
    wanted = [(key, _column(key, context[key], False)) for key in sorted(context)]
    wanted += [(key, _column(key, lists[key], True)) for key in sorted(lists)]
    defaults = [_default(column) for _, column in wanted]
    specs = [column.spec(outer) for _, column in wanted]
    parts = nest.flatten(specs, expand_composites=True)
    flat = ParseFeatures(
        serialized,
        [x for x in defaults if x is not None],
        columns=[(each, x is not None) for (_, each), x in zip(wanted, defaults, strict=True)],
        rank=len(outer),
        Tout=[part.dtype for part in parts],
        output_shapes=[part.shape for part in parts],
        name=name,
    )
    found: tuple[dict[str, Any], ...] = {}, {}, {}
    for (key, column), value in zip(wanted, nest.refill(specs, iter(flat), True), strict=True):
        if isinstance(column, columns.Padded):
            value, lengths = value
            found[2].update({key: lengths} if column.has_steps else {})
        found[column.has_steps][key] = value
    return found


def _column(key: str, feature: Any, has_steps: bool) -> columns.Column:
    kinds = _OF_LISTS if has_steps else _OF_EXAMPLES
    if type(feature) not in kinds:
        names = ", ".join(kind.__name__ for kind in kinds)
        raise ValueError(f"The feature {key!r} must be one of {names}, not {feature!r:.100}.")
    if not has_steps and not getattr(feature, "allow_missing", True):
        raise ValueError(f"Outside a feature list, {key!r} needs `allow_missing=True`.")
    return kinds[type(feature)](key, feature, has_steps)


def _default(column: Any) -> Any:
    value = getattr(column.feature, "default_value", None)
    if value is None:
        return None
    shape = [] if isinstance(column, columns.Padded) else list(column.shape)
    return reshape(convert_to_tensor(value, column.dtype), shape)


def decode_json_example(json_examples: Any, name: str | None = None) -> Any:
    """Examples that are written as JSON, in their serialized form."""
    from google.protobuf import json_format

    from tfnb._src.library.functional.callbacks import numpy_function
    from tfnb._src.ops.strings.elements import each

    def converted(text: bytes) -> bytes:
        try:
            return json_format.Parse(text, protos.Example()).SerializeToString(deterministic=True)
        except json_format.ParseError as error:
            raise ValueError(str(error)) from None

    texts = convert_to_tensor(json_examples, dtypes.string)
    result = numpy_function(
        lambda x: each(converted, strings(x)), [texts], dtypes.string, name=name
    )
    result.set_shape(texts.shape)
    return result
