"""Packs a traced program as a GraphDef with its inputs, and runs such a parcel.

Either half works on tfnb and on TensorFlow, so one can run what the other has packed.
"""

import dataclasses
import importlib

import numpy as np

from tests.cases import running


@dataclasses.dataclass
class Parcel:
    graph_def: bytes
    tensors: dict[str, np.ndarray]  # by the name of the placeholder
    variables: dict[str, np.ndarray]
    outputs: list[str]


def differentiated(tf, function):
    """The gradient of the sum of the squares of a function's outputs."""

    def gradient(*inputs):
        sources = [x for x in inputs if running.is_inexact(x)]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            squares = [y * y for y in running.outputs_of(tf, function(*inputs))]
        return running.outputs_of(tf, tape.gradient(squares, sources)) if squares else []

    return gradient


def pack(tf, concrete, inputs):
    """The parcel for a call. It has the values that the variables have now."""
    variables = {id(variable.handle): variable for variable in concrete.variables}
    outputs = [y.name for y in concrete.outputs]
    parcel = Parcel(concrete.graph.as_graph_def().SerializeToString(), {}, {}, outputs)
    for x, value in zip(concrete.inputs, [*inputs, *concrete.captured_inputs], strict=True):
        if value.dtype == tf.resource:
            parcel.variables[x.name] = _array(tf, variables[id(value)])
        else:
            parcel.tensors[x.name] = _array(tf, value)
    return parcel


def _array(tf, value):
    return np.array(value.numpy(), object if value.dtype == tf.string else None)


def unpack(tf, parcel):
    """The function of a parcel, and its inputs."""
    message = type(tf.Graph().as_graph_def()).FromString(parcel.graph_def)
    variables = {name: tf.Variable(value) for name, value in parcel.variables.items()}

    if tf.__name__ == "tensorflow":
        # Inside tf.function, TensorFlow does not find the functions even of its own GraphDefs.
        context = importlib.import_module("tensorflow.python.eager.context").context()
        for function in message.library.function:
            if not context.has_function(function.signature.name):
                context.add_function_def(function)

    @tf.function(autograph=False)
    def imported(*inputs):
        given = dict(zip(parcel.tensors, inputs, strict=True))
        given |= {name: tf.identity(variable.handle) for name, variable in variables.items()}
        return tf.import_graph_def(message, given, parcel.outputs)

    return imported, [tf.constant(value) for value in parcel.tensors.values()]


def run(tf, parcel):
    imported, inputs = unpack(tf, parcel)
    return describe(tf, imported(*inputs))


def describe(tf, result):
    """The flat outputs of a graph, which knows nothing of None or of composite tensors."""
    leaves = tf.nest.flatten(result, expand_composites=True)
    return running.describe(tf, [leaf for leaf in leaves if leaf is not None])
