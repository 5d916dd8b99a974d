import itertools

import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

FLAGS = ("", "transpose", "adjoint")
for of_a, of_b in itertools.product(FLAGS, FLAGS):
    options = "".join(f", {flag}_{side}=True" for flag, side in ((of_a, "a"), (of_b, "b")) if flag)
    a, b = (3, 2) if of_a else (2, 3), (1, 3) if of_b else (3, 1)
    for op, lead_a, lead_b in (("MatMul", (), ()), ("BatchMatMulV2", (2, 1), (2,))):
        x, y = floats(*lead_a, *a, dtype="complex64"), floats(*lead_b, *b, dtype="complex64")
        table.add(op, f"tf.matmul(x, y{options})", x=x, y=y)
table.add("MatMul", "x @ y", x=floats(2, 3), y=floats(3, 4))
table.add("MatMul", "[[1, 2]] @ x, np.ones((1, 2)) @ x, x @ [[1.0], [2.0]]", x=floats(2, 2))
table.add("MatMul", "x @ y", x=floats(2, 0), y=floats(0, 3))
table.add("MatMul", "x @ x", x=ints(2, 2, high=2**20))
table.add("MatMul", "x @ x", x=floats(2, 2, dtype="float16"))
table.add("MatMul", "x @ x", x=floats(2, 3))
table.add("MatMul", "x @ y", x=floats(2, 2), y=floats(2, 2, dtype="float64"))
table.add("MatMul", "tf.matmul(x, x, transpose_a=True, adjoint_a=True)", x=floats(2, 2))
table.add("MatMul", "tf.matmul(x, x, output_type=tf.int32)", x=np.full((2, 2), 100, "int8"))
table.add("BatchMatMulV2", "x @ y, y @ x", x=floats(3, 2, 2), y=floats(2, 2))
table.add("BatchMatMulV2", "x @ x", x=ints(2, 2, 2, dtype="int64"))
table.add("BatchMatMulV2", "x @ y", x=floats(2, 1, 1), y=floats(3, 1, 1))
table.add("BatchMatMulV2", "x @ y", x=floats(2, 2), y=floats(2))
table.add("BatchMatMulV2", "x @ x", x=floats(2))

table.add("", "tf.linalg.matvec(x, y)", x=floats(2, 2, 3), y=floats(3))
table.add("", "tf.linalg.matvec(x, y, transpose_a=True)", x=floats(3, 2), y=floats(2, 3))
table.add("", "tf.linalg.matvec(x, y)", x=floats(2, 3), y=floats(2))
for source in (
    "trace(x)",
    "matrix_transpose(x)",
    "matrix_transpose(x, conjugate=True)",
    "adjoint(x)",
):
    table.add("", f"tf.linalg.{source}", x=floats(2, 2, 3, dtype="complex64"))
    table.add("", f"tf.linalg.{source}", x=ints(2, 2))
    table.add("", f"tf.linalg.{source}", x=floats(2))

for axes in ("0", "1", "[1, 1]", "[[0, -2], [2, 1]]", "[[], []]", "2", "4", "-1", "[[0], [0, 1]]"):
    table.add("", f"tf.tensordot(x, y, {axes})", x=floats(2, 3, 1), y=floats(1, 3, 2))
table.add("", "tf.tensordot(x, y, axes)", x=floats(2, 3), y=floats(3, 2), axes=[[1], [0]])
table.add("", "tf.tensordot(x, x, 1)", x=ints(3))

for equation, *shapes in [
    ("ij,jk->ik", (2, 3), (3, 2)),
    ("ij, jk", (2, 3), (3, 2)),
    ("i,i", (3,), (3,)),
    ("i,j->ji", (2,), (3,)),
    (",i->i", (), (2,)),
    ("bij,bkj->bik", (2, 2, 3), (2, 1, 3)),
    ("ij,k->i", (2, 3), (2,)),
    ("aB", (2, 3)),
    ("ij->", (2, 3)),
    ("ii", (3, 3)),
    ("iji->ji", (2, 3, 2)),
    ("...ii->...i", (2, 3, 3)),
    ("...ij,...jk->...ik", (2, 1, 2, 3), (2, 3, 1)),
    ("i...,ij->j...", (2, 3), (2, 2)),
    ("i...j,...j->...i", (2, 1, 3), (2, 2, 3)),
    ("ij,jk,kl->il", (2, 3), (3, 2), (2, 1)),
    ("...i,ij,...j->...", (2, 3), (3, 2), (2, 2)),
    ("ij,jk->ik", (2, 0), (0, 2)),
    ("ij,ij->ij", (2, 2), (1, 2)),
    ("ii", (2, 3)),
    ("i", (2, 2)),
    ("...i->i", (2, 2)),
    ("ij->ii", (2, 2)),
    ("ij->k", (2, 2)),
    ("ij,jk", (2, 2)),
    ("i1", (2, 2)),
]:
    inputs = {
        name: floats(*shape, seed=i)
        for i, (name, shape) in enumerate(zip("xyz", shapes, strict=False))
    }
    table.add("Einsum", f"tf.einsum({equation!r}, {', '.join(inputs)})", **inputs)
table.add("Einsum", "tf.einsum('ij,kj', x, x)", x=floats(2, 3, dtype="complex64"))
table.add("Einsum", "tf.einsum('ij->i', x), tf.einsum('ij,kj', x, x)", x=ints(2, 3))
table.add("Einsum", "tf.einsum('i', x, colour=1)", x=floats(2))
