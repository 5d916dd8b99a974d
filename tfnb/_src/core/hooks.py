"""The few calls that go from a lower layer to a higher one. `library/wiring.py` fills them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

constant_node: Callable[..., Any]  # (eager tensor, name) -> the output of a new Const node
cast: Callable[..., Any]  # (tensor, DstT=) -> the tensor in that dtype
pack: Callable[..., Any]  # (tensors, name=) -> the tensors stacked along a new first axis
shape_node: Callable[..., Any]  # (symbolic tensor) -> its shape, as a tensor
jacobian: Callable[..., Any]  # (tape, target, sources, ...) -> GradientTape.jacobian's result
batch_jacobian: Callable[..., Any]  # likewise, for GradientTape.batch_jacobian
with_gradient: Callable[..., Any]  # (op type, registered name) -> that op, with that gradient
argsort: Callable[..., Any]  # tf.argsort, for AutoGraph's `sorted`
map_rows: Callable[..., Any]  # tf.vectorized_map, likewise
convert_function: Callable[..., Any]  # (function) -> the function after AutoGraph
graph_def: Callable[..., Any]  # (graph, add_shapes) -> a GraphDef message
node_def: Callable[..., Any]  # (node) -> a NodeDef message
op_def: Callable[..., Any]  # (op) -> an OpDef message
function_def: Callable[..., Any]  # (graph function) -> a FunctionDef message
cond: Callable[..., Any]  # tf.cond, for Variable.initialized_value
default_graph: Callable[..., Any]  # () -> tf.compat.v1.get_default_graph()
run_in_session: Callable[..., Any]  # (tensor or node, feed_dict, session) -> its value
