import numpy as np

from tests.cases.table import Table, floats, ints

table = Table()

for arguments in ("2", "2, 3", "3, 2, [2], tf.int32", "0", "2, dtype=tf.bool", "-1", "2.0"):
    table.add("", f"tf.eye({arguments})")
table.add("", "tf.linalg.eye(n, batch_shape=batch)", n=2, batch=[1, 2])
table.add("", "tf.eye(tf.shape(x)[0], 3)", x=ints(2))

for arguments in (
    "",
    "num_rows=4",
    "k=1, num_cols=4",
    "num_rows=2",
    "num_rows=4, num_cols=4",
    "k=(0, 1)",
    "k=(-1, 0), num_rows=3, num_cols=4",
    "k=(-1, 1)",
    "k=(1, 0)",
):
    table.add("MatrixDiagV3", f"tf.linalg.diag(x, {arguments})", x=floats(2, 3))
# For unknown sizes TensorFlow infers shapes here that are false.
for arguments in ("k=1", "k=-2, padding_value=9"):
    table.add("MatrixDiagV3", f"tf.linalg.diag(x, {arguments})", x=floats(2, 3), any_size=False)
for align in ("LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT", "UP"):
    band = f"k=(-1, 1), align={align!r}"
    table.add("MatrixDiagV3", f"tf.linalg.diag(x, {band})", x=ints(3, 2, low=1))
    table.add("MatrixDiagPartV3", f"tf.linalg.diag_part(x, {band})", x=floats(3, 3))
for x in ([True], floats(2, dtype="complex64"), ints(0), ints()):
    table.add("MatrixDiagV3", "tf.linalg.diag(x)", x=x)
table.add("MatrixDiagV3", "tf.linalg.diag(x, k=k)", x=floats(2), k=1)

for arguments in ("", "k=2", "k=-1", "k=(0, 2), padding_value=9", "k=3", "k=-2"):
    table.add("MatrixDiagPartV3", f"tf.linalg.diag_part(x, {arguments})", x=floats(2, 2, 3))
for x in ([[True]], ints(0, 2), ints(2)):
    table.add("MatrixDiagPartV3", "tf.linalg.diag_part(x)", x=x)

for band in ("-1, 0", "0, -1", "0, 0", "1, 1", "-1, -1", "3, 0", "0, 4"):
    table.add("MatrixBandPart", f"tf.linalg.band_part(x, {band})", x=floats(2, 2, 3))
table.add("MatrixBandPart", "tf.linalg.band_part(x, n, 0)", x=[[True] * 2] * 2, n=np.int64(1))
table.add("MatrixBandPart", "tf.linalg.band_part(x, 0, 0)", x=floats(2))
