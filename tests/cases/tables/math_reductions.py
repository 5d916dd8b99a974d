import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for name, op in [
    ("mean", "Mean"),
    ("prod", "Prod"),
    ("max", "Max"),
    ("min", "Min"),
    ("logsumexp", ""),
    ("variance", ""),
    ("std", ""),
    ("euclidean_norm", ""),
]:
    reduce = f"tf.math.reduce_{name}"
    for arguments in ("", "-1", "[2, 0]", "1, keepdims=True"):
        table.add(op, f"{reduce}(x, {arguments})", x=floats(2, 3, 2))
    table.add(op, f"{reduce}(x, axis)", x=floats(2, 3, 2), axis=np.array([-1, 0]))
    table.add(op, f"{reduce}(x, []), {reduce}(y)", x=floats(2), y=floats(), smooth=name != "std")
    table.add(op, f"{reduce}(x, 0), {reduce}(x, 1)", x=floats(0, 2), smooth=False)
    table.add(op, f"{reduce}(x, 0)", x=ints(0, 2))
    table.add(op, f"{reduce}(x, 1)", x=[[-7, 2, 1], [2**31 - 1, 2**31 - 1, 5]] if op else [[3, 5]])
    # TensorFlow's complex gradient of Cumprod lacks a conjugate, and Prod's second one uses it.
    table.add(op, f"{reduce}(x)", x=floats(3, dtype="complex64"), smooth=op != "Prod")
    table.add(op, f"{reduce}(x)", x=floats(3, dtype="float16"))
    corners = [[0.0, 0, 0], [0, 2, 3], [5, 1, 5], [1, np.nan, 2], [np.inf, 1, 2], [-np.inf] * 3]
    table.add(op, f"{reduce}(x, 1)", x=corners, smooth=False)
    table.add(op, f"{reduce}(x, 2)", x=floats(2, 3))
    table.add(op, f"{reduce}(x)", x=[True])
    if op:
        table.add(op, f"{reduce}(x)", x=np.array([100, 100, -3], "int8"))
        table.add(op, f"{reduce}(x), {reduce}(x[:0])", x=np.array([2**63 + 5, 2], "uint64"))
table.add("", "tf.reduce_logsumexp(x)", x=[1000.0, 999.0])

for name in ("All", "Any"):
    for arguments in ("", "-1", "[]", "0, keepdims=True", "2"):
        table.add(
            name, f"tf.reduce_{name.lower()}(x, {arguments})", x=[[True, False], [True, True]]
        )
    table.add(name, f"tf.reduce_{name.lower()}(x, 0)", x=np.zeros((0, 2), bool))
    table.add(name, f"tf.reduce_{name.lower()}(x)", x=[1])

for x in ([[0.0, -0.0, np.nan], [1, 2, 0]], [["", "a"]], [[True, False]], [[0, 3]]):
    table.add("", "tf.math.count_nonzero(x), tf.math.count_nonzero(x, 1, True, tf.int32)", x=x)

for name in ("Cumsum", "Cumprod"):
    scan = f"tf.math.{name.lower()}"
    for options in ("", "-1, exclusive=True", "1, reverse=True", "1, True, True"):
        table.add(name, f"{scan}(x, {options})", x=floats(2, 3))
    table.add(name, f"{scan}(x, axis)", x=floats(2, 3), axis=1)
    table.add(name, f"{scan}(x)", x=floats(3, dtype="complex64"), smooth=name == "Cumsum")
    table.add(name, f"{scan}(x, exclusive=True)", x=floats(0, 2))
    table.add(name, f"{scan}(x, exclusive=True)", x=[2.0, 0.0, 3.0, np.inf], smooth=False)
    table.add(name, f"{scan}(x)", x=np.array([100, 100, 3], "int8"))
    table.add(name, f"{scan}(x, reverse=True)", x=ints(3, high=2**32, dtype="uint32"))
    table.add(name, f"{scan}(x)", x=floats())
    table.add(name, f"{scan}(x, 1)", x=floats(2))
    table.add(name, f"{scan}(x, [0])", x=floats(2))
