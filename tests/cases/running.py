"""Runs a case on a runtime, tfnb or TensorFlow, and describes what happened as JSON."""

import builtins
import linecache
import textwrap
import zlib

import numpy as np


def program(tf, case):
    """The case as a function of its inputs, with source that AutoGraph can read."""
    *statements, last = case.source.splitlines()
    body = textwrap.indent("\n".join([*statements, f"return {last}"]), "    ")
    source = f"def program({', '.join(case.inputs)}):\n{body}\n"
    filename = f"<case {zlib.crc32(source.encode()):08x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    names = {"tf": tf, "np": np, "__name__": "case"}
    exec(compile(source, filename, "exec"), names)
    return names["program"]


def tensors(tf, case):
    return [tf.constant(array) for array in case.inputs.values()]


def is_inexact(value):
    dtype = getattr(value, "dtype", None)
    return getattr(dtype, "is_floating", False) or getattr(dtype, "is_complex", False)


def weights(tf, value, seed=0):
    """Uneven numbers shaped like a tensor, so that a gradient in the wrong place shows."""
    shape = np.shape(value.numpy())
    count = int(np.prod(shape))
    numbers = np.round(np.cos(np.arange(count) * 1.7 + seed) + 0.25, 2).reshape(shape)
    if value.dtype.is_complex:
        numbers = numbers + 1j * np.round(np.sin(np.arange(count) + seed), 2).reshape(shape)
    return tf.constant(np.asarray(numbers).astype(value.dtype.as_numpy_dtype))


def outputs_of(tf, result):
    leaves = [leaf for leaf in tf.nest.flatten(result) if is_inexact(leaf)]
    return [tf.convert_to_tensor(leaf) for leaf in leaves]


def gradients(tf, function, inputs):
    """The gradient of a weighted sum of the outputs, for each input that can have one."""
    sources = [x for x in inputs if is_inexact(x)]
    with tf.GradientTape() as tape:
        tape.watch(sources)
        outputs = outputs_of(tf, function(*inputs))
    if not outputs or not sources:
        return []
    return tape.gradient(outputs, sources, [weights(tf, y) for y in outputs])


def relaxed(tf, case, function, keep_rank):
    """The function traced for inputs of any size, or of any rank."""
    specs = [
        tf.TensorSpec([None] * array.ndim if keep_rank else None, tf.constant(array).dtype)
        for array in case.inputs.values()
    ]
    return tf.function(function).get_concrete_function(*specs)


def static_shapes(tf, concrete):
    shapes = [getattr(y, "shape", None) for y in tf.nest.flatten(concrete.structured_outputs)]
    return [
        shape.as_list() if shape is not None and shape.rank is not None else None
        for shape in shapes
    ]


def describe(tf, result):
    return [_describe_leaf(tf, leaf) for leaf in tf.nest.flatten(result)]


def _describe_leaf(tf, leaf):
    if not isinstance(leaf, (tf.Tensor, tf.Variable, tf.IndexedSlices)):
        return {"python": repr(leaf)}
    tensor = tf.convert_to_tensor(leaf)
    array = np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)
    flat = array.reshape(-1)
    if tensor.dtype == tf.string:
        values = [item.decode("latin-1") for item in flat]
    elif is_inexact(tensor):
        parts = np.stack([flat.real, flat.imag], -1) if tensor.dtype.is_complex else flat
        digits = 16 if tensor.dtype.real_dtype == tf.float64 else 8
        values = [float(f"{x:.{digits}g}") for x in parts.astype("float64").reshape(-1)]
    else:
        values = flat.tolist()
    sparse = {"sparse": True} if isinstance(leaf, tf.IndexedSlices) else {}
    return {"dtype": tensor.dtype.name, "shape": list(array.shape), "values": values, **sparse}


def outcome(run):
    """What `run` returns, or the first public class of what it raises."""
    try:
        return run()
    except Exception as error:
        return {"error": error_class(error)}


def error_class(error):
    names = [cls.__name__ for cls in type(error).__mro__]
    if "OpError" in names:
        return names[names.index("OpError") - 1]
    return next(name for name in names if hasattr(builtins, name))


def observe(tf, case):
    """All that is recorded of a case."""
    function, inputs = program(tf, case), tensors(tf, case)
    seen = {"eager": outcome(lambda: describe(tf, function(*inputs)))}
    fails = isinstance(seen["eager"], dict)
    if not fails:
        seen["gradients"] = outcome(lambda: describe(tf, gradients(tf, function, inputs)))
    if not case.traced:
        return seen

    def traced():
        concrete = tf.function(function).get_concrete_function(*inputs)
        concrete(*inputs)
        return static_shapes(tf, concrete)

    def traced_loosely(keep_rank):
        concrete = relaxed(tf, case, function, keep_rank)
        concrete(*inputs)
        return static_shapes(tf, concrete)

    seen["traced"] = outcome(traced)
    if isinstance(seen["traced"], list) and isinstance(seen.get("gradients"), list):
        # A graph has zeros for some gradients that are None in eager code.
        through = outcome(lambda: describe(tf, gradients(tf, tf.function(function), inputs)))
        if isinstance(through, list) and _nones(through) != _nones(seen["gradients"]):
            seen["traced_gradients"] = through
    if not fails and inputs:
        seen["any_size"] = outcome(lambda: traced_loosely(True))
        seen["any_rank"] = outcome(lambda: traced_loosely(False))
    return seen


def _nones(described):
    return ["python" in leaf for leaf in described]


def describe_op_def(op_def):
    """The names in one of TensorFlow's OpDefs."""

    def arguments(args):
        return [[arg.name, arg.type_attr or arg.type_list_attr or arg.type] for arg in args]

    return {
        "inputs": arguments(op_def.input_arg),
        "outputs": arguments(op_def.output_arg),
        "attrs": [attr.name for attr in op_def.attr],
    }
