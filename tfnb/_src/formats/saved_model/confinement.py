"""Some saved functions run during loading. They may read the model's assets, and no other file."""

from __future__ import annotations

import functools
from collections.abc import Collection

from tfnb._src.base import errors
from tfnb._src.execution.graph_function import GraphFunction

# Which input is the path that the op reads.
_READERS = {"ReadFile": 0, "InitializeTableFromTextFile": 1, "InitializeTableFromTextFileV2": 1}
_REFUSED = {"MatchingFiles", "RestoreV2", "SaveV2", "WriteEvent", "WriteFile"}
_CALLS = {"PartitionedCall", "StatefulPartitionedCall"}


def check_confined(function: GraphFunction, assets: Collection[int], path: str) -> None:
    """`assets` has the positions of the inputs that are paths of assets."""

    @functools.cache
    def check(function: GraphFunction, positions: frozenset[int]) -> None:
        trusted = {function.inputs[position]._serial for position in positions}
        for node in function.graph.nodes:
            given = [x._serial in trusted for x in node.inputs]
            is_dataset = "Dataset" in node.type or "Summary" in node.type
            to_file = "://" in str(node.attrs.get("output_stream"))
            is_stray = node.type in _READERS and not given[_READERS[node.type]]
            if is_stray or to_file or is_dataset or node.type in _REFUSED:
                raise errors.PermissionDeniedError(
                    None,
                    None,
                    f"Loading {path} would run {node.type} on a file that is not among its assets. "
                    "Save the model with that file as a tf.saved_model.Asset.",
                )
            if node.type == "Identity" and given[0]:
                trusted.add(node.outputs[0]._serial)
            passed = frozenset(n for n, is_asset in enumerate(given) if is_asset)
            for callee in node.functions:
                check(callee, passed if node.type in _CALLS else frozenset())

    check(function, frozenset(assets))
