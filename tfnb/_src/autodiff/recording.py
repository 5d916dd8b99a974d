"""A recording: the ops that a tape has seen, with what their gradients will need."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

from tfnb._src.autodiff.lease import Ledger, lease_outputs
from tfnb._src.base import provenance
from tfnb._src.core.gradient_rule import kept_shape
from tfnb._src.core.op_def import OpDef
from tfnb._src.core.tensor import Tensor


class Entry:
    """One op on a tape. It names tensors by serial number, and holds only those it must."""

    __slots__ = ("input_leases", "inputs", "kept", "lease", "op", "outputs", "site", "zeros")

    op: OpDef
    inputs: Sequence[int]  # 0 for an input that was not being tracked
    outputs: Sequence[int]
    kept: dict[str, Any]  # the arguments of the gradient rule
    zeros: list[Any] | None  # shape and dtype of each output, if the rule may need zeros for one
    input_leases: list[Any]
    lease: weakref.ref[Any] | None  # of the outputs, if any is kept
    site: provenance.Site | None


class Recording:
    """Maps each tracked tensor to the entry of the op that made it, or to None if it is watched."""

    def __init__(self, watches_variables: bool = False) -> None:
        self.producers = Ledger()
        self.watches_variables = watches_variables
        self.variables: dict[int, Any] = {}
        self.owner: Any = None  # a weak reference to the GradientTape, for observers

    def watch(self, tensor: Tensor) -> None:
        if tensor._dtype._is_differentiable:
            self.producers.setdefault(tensor._serial, None)

    def watch_variable(self, variable: Any) -> None:
        serial = variable._handle._serial
        self.variables.setdefault(serial, variable)
        if variable._dtype._is_differentiable:
            self.producers.setdefault(serial, None)

    def variable_accessed(self, variable: Any) -> None:
        if self.watches_variables and variable._trainable:
            self.watch_variable(variable)

    def tracks(self, tensor: Any) -> bool:
        return tensor._serial in self.producers

    def record(
        self, op: OpDef, inputs: Sequence[Any], attrs: dict[str, Any], outputs: Sequence[Any]
    ) -> None:
        """Adds an entry, if a gradient could flow from the op's outputs to a watched tensor."""
        producers = self.producers
        tracked, input_leases = [], []
        for x in inputs:
            serial = getattr(x, "_serial", 0)
            if serial in producers:
                tracked.append(serial)
                input_leases.append(x._lease)
            else:
                tracked.append(0)
        if not input_leases:
            return

        entry, serials, is_wanted = Entry(), [], False
        for y in outputs:
            serials.append(y._serial)
            if y._dtype._is_differentiable:
                producers[y._serial] = entry
                is_wanted = True
        if not is_wanted:
            return
        lease = lease_outputs(outputs, serials, producers)
        entry.op, entry.outputs = op, serials
        entry.site = outputs[0].op.site if lease is None else provenance.user_site(3)
        entry.inputs, entry.input_leases = tracked, input_leases
        entry.lease = entry.zeros = None

        rule = op.gradient_rule
        if rule is None:
            entry.kept = {}
            if op.stops_gradients:
                entry.inputs, entry.input_leases = [], []
            return
        if len(outputs) > 1 and not rule.takes_raw_upstream:
            entry.zeros = [[kept_shape(y), y._dtype] for y in outputs]
        if rule.reads_outputs and lease is not None:
            entry.lease = weakref.ref(lease)
            # An entry that held the lease of its own outputs would keep itself alive.
            outputs = [y._twin(None) for y in outputs]
        entry.kept = rule.keep(inputs, attrs, outputs, tracked)

    def entries(self) -> list[Entry]:
        """The entries that are still alive, in the order that their ops ran."""
        return list(dict.fromkeys(filter(None, list(self.producers.values()))))

    def clear(self) -> None:
        self.producers.clear()
