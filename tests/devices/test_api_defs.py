import pytest

import tfnb as tf


def merged(*fields):
    docs = tf.runtime.ApiDefMap()
    for each in fields:
        docs.put(f'op {{ graph_op_name: "Sub" {each} }}')
    return docs.get("Sub")


def test_the_declaration_is_the_start():
    found = tf.runtime.ApiDefMap().get("MatMul")
    assert found.summary == tf.raw_ops.MatMul.__doc__ == tf.runtime.op_def("MatMul").summary
    assert {each.name for each in found.attr} == {"T", "transpose_a", "transpose_b"}


def test_the_later_wins_field_by_field():
    found = merged(
        'summary: "one" description: "d" endpoint { name: "a" }',
        'in_arg { name: "x" rename_to: "l" }',
        'summary: "two" description_prefix: "p" description_suffix: "s" endpoint { name: "b" }',
        'in_arg { name: "x" description: "left" } arg_order: "y" arg_order: "x"',
    )
    assert (found.summary, found.description, found.arg_order) == ("two", "p\nd\ns", ["y", "x"])
    assert [each.name for each in found.endpoint] == ["b"]
    assert (found.in_arg[0].rename_to, found.in_arg[0].description) == ("l", "left")


def test_long_text_from_a_file_saved_on_windows():
    docs = tf.runtime.ApiDefMap()
    text = 'op {\ngraph_op_name: "Sub"\ndescription: <<END\n"x" \\ é\nENDS\nEND\n}'
    docs.put(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert docs.get("Sub").description == '"x" \\ é\nENDS'


@pytest.mark.parametrize(
    ("fault", "words"),
    [('in_arg { name: "q" }', "no in_arg named 'q'"), ('arg_order: "x"', "once"), ("{", "read")],
)
def test_a_bad_text_changes_nothing(fault, words):
    docs = tf.runtime.ApiDefMap()
    with pytest.raises(tf.errors.OpError, match=words):
        docs.put(
            f'op {{ graph_op_name: "Sin" summary: "x" }} op {{ graph_op_name: "Sub" {fault} }}'
        )
    assert docs.get("Sin") == tf.runtime.ApiDefMap().get("Sin")


def test_an_unknown_op_is_named_with_the_nearest():
    with pytest.raises(tf.errors.NotFoundError, match="nearest is MatMul"):
        tf.runtime.ApiDefMap().get("Matmul")
