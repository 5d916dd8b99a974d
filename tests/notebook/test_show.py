"""`notebook.show` and `report.to_html` where there is no kernel."""

import re

import pytest

import tfnb as tf
from tfnb import notebook


@pytest.fixture
def shown(capsys):
    return lambda: capsys.readouterr().out


def test_a_tensor_goes_by_the_callers_name_for_it(shown):
    weights = tf.constant([[1.0, 2.0], [3.0, float("nan")]])
    notebook.show(weights)
    text = shown()
    assert re.search(r"weights +float32 +\[2, 2\]", text) and "1 NaN" in text


def test_modules_nests_slices_and_arrays_show_their_parts(shown):
    module = tf.Module()
    module.w = tf.Variable(1.0)
    slices = tf.IndexedSlices(tf.ones([1, 2]), tf.constant([3]))
    things = {"m": module, "s": slices, "a": tf.TensorArray(tf.int32, 2).write(1, 5)}
    notebook.show(things)
    text = shown()
    assert re.search(r"things dict +3 tensors", text)
    assert all(path in text for path in ("['m'].w variable", "['s'] IndexedSlices", "['a'][1]"))


def test_a_queue_shows_its_elements_and_keeps_them(shown):
    queue = tf.queue.FIFOQueue(3, [tf.int32, tf.string], names=["id", "word"])
    queue.enqueue({"id": 7, "word": "seven"})
    notebook.show(queue)
    assert re.search(r"holds +1 of 3.*id +word\n0 +7 +b'seven'", shown(), re.DOTALL)
    assert queue.size() == 1


def test_a_function_a_trace_and_a_graph_show_their_nodes(shown):
    wave = tf.function(lambda x: tf.sin(x))
    concrete = wave.get_concrete_function(tf.TensorSpec([None]))
    for thing in (wave, concrete, concrete.graph):
        notebook.show(thing)
        assert "Sin(x)  # float32[?]" in shown()


def test_a_tape_shows_what_it_keeps_until_it_is_used_up(shown):
    x = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = tf.square(x)
    notebook.show(tape)
    assert "y = Square(x)" in shown()
    assert tape.gradient(y, x) == 6
    notebook.show(tape)
    assert "has used this tape up" in shown()


@pytest.mark.parametrize("thing", [3, [], tf.Module(), tf.Graph()])
def test_a_thing_with_nothing_to_show_is_a_type_error(thing):
    with pytest.raises(TypeError, match=r"nothing to show|no nodes yet"):
        notebook.show(thing)


def test_a_page_loads_nothing_and_has_the_users_text_as_text():
    with notebook.record() as report:
        markup = tf.identity("</script><img src=x>")
    page = report.to_html()
    assert markup.numpy().decode() not in page and "img src=x" in page
    assert not re.search(r"<(script|link)[^>]* (src|href)=(?!.data:)", page)


def test_a_block_that_does_nothing_has_an_empty_report(shown):
    with notebook.record() as report:
        pass
    assert (report.ops, report.tapes, report.graphs) == ((), (), ())
    notebook.show(report)
    assert "No tensors or ops to show." in shown()
