# ruff: noqa: E501  (a case is one line)
from tests.cases.table import Table, floats

table = Table()
MASKED = """
import typing
class Masked(tf.experimental.ExtensionType):
    values: tf.Tensor
    mask: tf.Tensor = True
    label: typing.Optional[str] = None
    def __validate__(self):
        self.values.shape.assert_has_rank(1)
m = Masked(x, x > 0)
"""

for source in (
    "tf.function(lambda m: Masked(m.values * m.values, m.mask))(m).values",
    "tf.cond(x[0] > 0, lambda: m, lambda: Masked(-x, m.mask)).values",
    "tf.while_loop(lambda i, m: i < 2, lambda i, m: (i + 1, Masked(m.values * x, m.mask)), (0, m))"
    "[1].values",
    "m == Masked(x, x > 0), m != Masked(x + 1, x > 0), repr(m == Masked(x, x > 0, 'other'))",
    "repr(m).split('.')[-1], repr(tf.type_spec_from_value(m).values), m.label",
    "repr(Masked.Spec(tf.TensorSpec([None]), tf.TensorSpec(None, tf.bool), None).is_compatible_with(m))",
    "Masked(x[0])",
    "Masked()",
    "Masked(x, label=3)",
    "setattr(m, 'values', x)",
    "tf.abs(m)",
    """
@tf.experimental.dispatch_for_unary_elementwise_apis(Masked)
def unary(function, x):
    return Masked(function(x.values), x.mask)
@tf.experimental.dispatch_for_api(tf.concat)
def concat(values: typing.List[Masked], axis, name=None):
    return Masked(tf.concat([each.values for each in values], axis))
result = tf.concat([tf.sin(m), m], 0).values
tf.experimental.unregister_dispatch_for(unary), tf.experimental.unregister_dispatch_for(concat)
result""",
):
    table.add("", MASKED + source.strip(), x=floats(3), traced=False, smooth=False)
