"""TensorFlow's messages as classes: `protos.GraphDef`, `protos.RunMetadata` and so on.

The .proto files beside this one are compiled into descriptors.binpb by tools/build_protos.py.
protobuf is imported when the first class is asked for, and the classes live in a pool of their
own, because their names would clash with real TensorFlow's in the default pool.

>>> from tfnb._src.base import protos
>>> protos.NodeDef(name="x", op="Placeholder").SerializeToString()
b'\\n\\x01x\\x12\\x0bPlaceholder'
"""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any

DESCRIPTORS = Path(__file__).with_name("descriptors.binpb")

_loading = threading.Lock()  # Two pools would give two incompatible classes of each name.
_definitions: dict[str, Any] = {}


def _load() -> dict[str, Any]:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
    from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

    pool = descriptor_pool.DescriptorPool()
    found: dict[str, Any] = {}
    for source in descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTORS.read_bytes()).file:
        file = pool.AddSerializedFile(source.SerializeToString())
        for name, message in file.message_types_by_name.items():
            found[name] = _class_of(message, message_factory)
        for name, enum in file.enum_types_by_name.items():
            found[name] = EnumTypeWrapper(enum)
    return found


def _class_of(message: Any, factory: Any) -> Any:
    """The class of a message, with those of the messages inside it as attributes."""
    made = factory.GetMessageClass(message)
    for inner in message.nested_types:
        setattr(made, inner.name, _class_of(inner, factory))
    return made


def __getattr__(name: str) -> Any:
    if name[:1].isupper():
        with _loading:
            if not _definitions:
                _definitions.update(_load())
                globals().update(_definitions)
        if name in _definitions:
            return _definitions[name]
    raise AttributeError(f"There is no message called {name!r}")
