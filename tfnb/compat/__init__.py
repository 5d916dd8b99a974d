"""tf.compat: TensorFlow 1's interface as `v1`, today's as `v2`, and helpers for text."""

import sys as _sys

import tfnb as v2
from tfnb._src.library.alias import AliasImporter as _AliasImporter
from tfnb._src.sessions.v1.switches import dimension_value
from tfnb._src.sessions.v1.text import as_bytes, as_str_any, as_text
from tfnb._src.sessions.v1.text import as_text as as_str

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text", "dimension_value", "v2"]

_sys.meta_path.insert(0, _AliasImporter(f"{__name__}.v2"))
