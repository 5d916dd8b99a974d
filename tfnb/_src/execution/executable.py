"""Generated code, compiled and ready to run, and the way back from its lines to the nodes."""

from __future__ import annotations

import itertools
import linecache
import time
import traceback
import weakref
from collections.abc import Sequence
from typing import Any

from tfnb._src.base import errors, provenance
from tfnb._src.core.context import observers
from tfnb._src.core.devices import HOST
from tfnb._src.core.failures import explain_failure
from tfnb._src.core.graph import Operation, SymbolicTensor
from tfnb._src.core.tensor import EagerTensor

_next_number = itertools.count(1).__next__


class Executable:
    """Call it with the payloads of a function's inputs to get a list of those of its outputs."""

    def __init__(
        self,
        name: str,
        source: str,
        names: dict[str, Any],
        node_at_line: dict[int, Operation],
        local_names: dict[int, str],
    ) -> None:
        self.source = source
        self._node_at_line = node_at_line
        self._local_names = local_names
        self._filename = f"{provenance.GENERATED_PREFIX}{name} {_next_number()}>"
        exec(compile(source, self._filename, "exec"), names)
        self._run = names.pop(name)
        # With its source in linecache, the code shows in debuggers and profilers like any other.
        lines = source.splitlines(keepends=True)
        linecache.cache[self._filename] = (len(source), None, lines, self._filename)
        weakref.finalize(self, linecache.cache.pop, self._filename, None)

    def __call__(self, *values: Any) -> list[Any]:
        try:
            return self._run(*values)
        except Exception as error:
            raise self._explained(error) from error.__cause__

    def _explained(self, error: Exception) -> Exception:
        """The error of a kernel, with the node that it failed for and the line that made that."""
        frames = traceback.walk_tb(error.__traceback__)
        own = [(f, line) for f, line in frames if f.f_code.co_filename == self._filename]
        node = self._node_at_line.get(own[0][1]) if own else None
        if node is None or (isinstance(error, errors.OpError) and error.op is not None):
            return error
        inputs = [self._input_at_failure(x, own[0][0].f_locals) for x in node.inputs]
        failure = explain_failure(node.definition, inputs, node.attrs, error)
        failure.op = node
        failure.message += (
            f"\n\nThe node {node.name!r} of {node.graph.name!r} failed. It was made here:\n"
            f"{provenance.describe_site(node.site)}"
        )
        report_node(node, inputs, time.perf_counter_ns(), failure)
        return failure

    def _input_at_failure(self, tensor: SymbolicTensor, local_values: Any) -> Any:
        name = self._local_names.get(tensor._serial)
        if name not in local_values or tensor._dtype._is_handle:
            return tensor
        return EagerTensor(local_values[name], tensor._dtype, HOST)


def report_node(
    node: Operation, results: Sequence[Any], start: int, error: Exception | None = None
) -> None:
    """The probe that follows each line while anyone observes."""
    end = time.perf_counter_ns()
    for observer in observers:
        observer.node_ran(node, results, start, end, error)
