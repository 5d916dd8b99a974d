import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

CORNERS = [0.0, -0.0, 6.0, np.nan, np.inf, -np.inf, 100.0, -100.0]
FUNCTIONS = {
    "relu": "Relu ReluGrad",
    "relu6": "Relu6 Relu6Grad",
    "leaky_relu": "LeakyRelu LeakyReluGrad",
    "elu": "Elu EluGrad",
    "selu": "Selu SeluGrad",
    "softsign": "Softsign",
    "gelu": "",
    "silu": "",
}
for function, ops in FUNCTIONS.items():
    call = f"tf.nn.{function}(x)"
    table.add(ops, call, x=floats(2, 4, low=-3, high=8))
    table.add(ops, call, x=floats(3, dtype="float64"))
    table.add(ops, call, x=floats(3, dtype="float16"))
    table.add(ops, call, x=floats())
    table.add(ops, call, x=floats(0, 2))
    table.add(ops, call, x=CORNERS, smooth=False)
    table.add(ops, call, x=ints(4, low=-5))
    table.add(ops, call, x=[True])
for function in ("relu", "relu6"):
    table.add("", f"tf.nn.{function}(x)", x=np.array([0, 3, 2**32 - 1], "uint32"))
table.add("Relu", "tf.nn.relu(x) * y", x=[-1.0, 1.0], y=[np.inf, np.nan], smooth=False)
table.add("LeakyRelu", "tf.nn.leaky_relu(x, 3.0)", x=floats(4))
table.add("LeakyRelu", "tf.nn.leaky_relu(x, -0.5)", x=floats(4))
for dtype in ("float32", "float64"):
    table.add("", "tf.nn.gelu(x, approximate=True)", x=floats(4, dtype=dtype))
table.add("", "tf.nn.swish(x, beta)", x=floats(4), beta=1.5)
table.add("", "tf.nn.silu(x, 2)", x=floats(4, dtype="float64"))

for shape in ((2, 3), (2, 2, 2, 3), (0, 3)):
    table.add("BiasAdd", "tf.nn.bias_add(x, b)", x=floats(*shape), b=floats(3))
for shape in ((2, 3), (2, 3, 2), (2, 3, 2, 2)):
    table.add("BiasAdd", "tf.nn.bias_add(x, b, 'NCHW')", x=floats(*shape), b=floats(3))
for dtype in ("int8", "uint32"):
    table.add("BiasAdd", "tf.nn.bias_add(x, b)", x=ints(2, 3, dtype=dtype), b=ints(3, dtype=dtype))
table.add("BiasAdd", "tf.nn.bias_add(x, [1, 2])", x=floats(2, 2, dtype="complex64"))
for value, bias in (((2, 3), (1,)), ((3,), (3,)), ((2, 3), (1, 3))):
    table.add("BiasAdd", "tf.nn.bias_add(x, b)", x=floats(*value), b=floats(*bias))
table.add("BiasAdd", "tf.nn.bias_add(x, b, 'CHW')", x=floats(2, 3), b=floats(3))
