"""Names that are looked up late: the raw ops, and those that tfnb lacks."""

import inspect

import pytest

import tfnb as tf
from tfnb import raw_ops
from tfnb._src.library.missing_names import missing_name


def test_a_missing_name_is_explained_with_the_nearest():
    with pytest.raises(AttributeError, match=r"not have tf\.nest\.flaten\..* tf\.nest\.flatten\.$"):
        missing_name("tfnb.nest")("flaten")


@pytest.mark.parametrize("name", ["zzzzz", "__wrapped__"])
def test_no_far_name_is_offered(name):
    with pytest.raises(AttributeError) as caught:
        missing_name("tfnb")(name)
    assert "nearest" not in str(caught.value)


def test_every_raw_op_takes_only_keywords():
    for name in dir(raw_ops):
        parameters = inspect.signature(getattr(raw_ops, name)).parameters.values()
        assert {parameter.kind for parameter in parameters} == {inspect.Parameter.KEYWORD_ONLY}


@pytest.mark.parametrize(
    ("args", "kwargs"), [((1, 2), {}), ((), {"x": 1}), ((), {"x": 1, "y": 2, "z": 3})]
)
def test_a_bad_call_of_a_raw_op_lists_its_keywords(args, kwargs):
    with pytest.raises(TypeError, match=r"\['x', 'y', 'name'\]"):
        raw_ops.AddV2(*args, **kwargs)


def test_raw_ops_name_their_outputs_and_default_their_attributes():
    best = raw_ops.TopKV2(input=[1, 3, 2], k=1, sorted=None)
    assert (best.values.numpy().tolist(), best.indices.numpy().tolist()) == ([3], [1])


def test_raw_ops_work_out_what_their_inputs_imply():
    v = tf.Variable(1.0)
    raw_ops.AssignAddVariableOp(resource=v.handle, value=raw_ops.AddN(inputs=[1.0, 2.0]))
    assert float(v) == 4


def test_an_unknown_raw_op_is_a_missing_name():
    with pytest.raises(AttributeError, match=r"tf\.raw_ops\.AddV2"):
        _ = raw_ops.AddV9
