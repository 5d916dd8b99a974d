"""What the runtime tells anyone who is watching. An observer never changes a result."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tfnb._src.base.provenance import Site
from tfnb._src.core.devices import Placement


@dataclass(slots=True)
class Execution:
    """One run of a kernel. Times are from `timing.now`, for `timing.duration` to subtract."""

    op: Any
    inputs: Sequence[Any]  # tensors, with Python values for axes, or as given if they were refused
    attrs: dict[str, Any]
    placement: Placement
    site: Site | None
    start: int = 0
    end: int = 0
    outputs: Sequence[Any] = ()
    error: Exception | None = None


class Missing(enum.Enum):
    """What a caller gets for a gradient that does not exist."""

    NONE = enum.auto()
    ZEROS = enum.auto()
    UNASKED_ZEROS = enum.auto()  # `batch_jacobian` gives them whatever it is told


class Observer:
    """Override the events of interest, and pass an instance to `context.observing`.

    Events come from every thread, on the thread that caused them.
    """

    def op_ran(self, execution: Execution) -> None:
        """An eager op has finished or failed. The tapes have seen it already."""

    def node_ran(
        self, node: Any, results: Sequence[Any], start: int, end: int, error: Exception | None
    ) -> None:
        """Generated code ran a node, given as it was traced. One optimised away never runs.

        `results` are payloads, or on failure the input tensors.
        """

    def node_computed(self, node: Any, inputs: Sequence[Any], results: Sequence[Any]) -> None:
        """Follows `node_ran` if all went well. An input that carries no gradient is None."""

    def value_made(self, tensor: Any) -> None:
        """tf.constant made a tensor, or tf.Variable a handle. No op is involved in either."""

    def value_read(self, tensor: Any) -> None:
        """The value of a tensor left for NumPy or Python."""

    def array_given(self, tensor: Any, array: Any) -> None:
        """Follows `value_read` with the object that `.numpy()` is about to return."""

    def data_converted(self, data: Any, tensor: Any) -> None:
        """Python or NumPy data became an eager tensor, by hand or as the input of an op."""

    def variable_made(self, variable: Any, initial: Any) -> None:
        """A variable was given its first value, which is an eager tensor."""

    def tensor_copied(self, tensor: Any, destination: Any, nbytes: int) -> None:
        """An input of an eager op was copied to the op's device."""

    def tape_opened(self, tape: Any) -> None:
        """A GradientTape began or resumed recording."""

    def tape_closed(self, tape: Any) -> None:
        """A GradientTape stopped or paused recording."""

    def tape_reset(self, tape: Any) -> None:
        """A GradientTape forgot all that it had recorded."""

    def watch_asked(self, tape: Any, tensor: Any) -> None:
        """`tape.watch` is about to watch a tensor. A variable appears as its handle."""

    def backward_started(self, tape: Any, targets: Sequence[Any], sources: Sequence[Any]) -> None:
        """`tape.gradient` was called on these tensors. A variable appears as its handle."""

    def rule_applied(self, entry: Any, upstream: Sequence[Any], results: Sequence[Any]) -> None:
        """The backward pass went through one tape entry."""

    def backward_finished(self, tape: Any, gradients: Sequence[Any] | None) -> None:
        """`tape.gradient` has a gradient or None for each source. It failed if given None."""

    def gradients_taken(
        self, tape: Any, targets: Any, sources: Any, gradients: Sequence[Any], missing: Missing
    ) -> None:
        """A gradient or a Jacobian is known. Targets and sources are flat, with variables whole."""

    def accumulator_opened(self, accumulator: Any) -> None:
        """A ForwardAccumulator began carrying tangents."""

    def accumulator_closed(self, accumulator: Any) -> None:
        """A ForwardAccumulator stopped carrying tangents."""

    def tangent_missing(self, accumulator: Any, target: Any, missing: Missing) -> None:
        """`jvp` was asked about a tensor or a variable that has no tangent."""

    def trace_chosen(self, function: Any, concrete: Any, key: Any) -> None:
        """A call of a tf.function, whose arguments have the types `key`, will run this trace."""

    def function_traced(self, concrete: Any, start: int, end: int) -> None:
        """A tf.function made a new concrete function."""

    def function_called(self, concrete: Any, start: int, end: int) -> None:
        """A concrete function was called eagerly, and has returned or failed."""

    def function_ran(self, function: Any) -> None:
        """The generated code of a graph function is about to run."""

    def code_generated(self, function: Any, start: int, end: int) -> None:
        """Python source was generated and compiled for a graph function."""
