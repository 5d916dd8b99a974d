"""What tf.print and failed assertions say. The printed texts are TensorFlow's."""

import collections
import contextlib
import io
import sys

import numpy as np
import pytest

import tfnb as tf

Pair = collections.namedtuple("Pair", "a b")
c = tf.constant

TEXTS = [
    ([], {}, ""),
    ([c([1, 2.5, 1e-7, np.nan, -np.inf, -0.0])], {}, "[1 2.5 1e-07 nan -inf -0]"),
    (
        [c([1 / 3, 1e6, 1e5, 1234567, 123456789])],
        {},
        "[0.333333343 1e+06 100000 1234567 123456792]",
    ),
    ([c([0.1, 1 / 3, 1e6, 1e15], tf.float64)], {}, "[0.1 0.33333333333333331 1000000 1e+15]"),
    ([c(0.1, tf.float16), c([0.1], tf.bfloat16)], {}, "0.0999755859 [0.100097656]"),
    ([c([True, False]), c([2**63], tf.uint64)], {}, "[1 0] [9223372036854775808]"),
    ([c('a\n"é')], {}, 'a\n"é'),
    ([c('a\n"é'), c(["'\t\\\x01"])], {}, r""""a\n\"é" ["\'\t\\\001"]"""),
    (["x", b"y", 1, None, np.arange(2), tf.float32], {}, "x b'y' 1 None array([0, 1]) tf.float32"),
    (
        [[c("a"), "b", {"z": c(1), "a": (c([1, 2]), 2.0)}, Pair(c(1), 2)]],
        {},
        """["a", 'b', {'a': ([1 2], 2.0), 'z': 1}, Pair(a=1, b=2)]""",
    ),
    ([tf.Variable([1.0, 2.0]), tf.zeros([0])], {}, "[1 2] []"),
    ([tf.range(6), tf.range(7)], {}, "[0 1 2 3 4 5] [0 1 2 ... 4 5 6]"),
    ([tf.range(7)], {"summarize": -1}, "[0 1 2 3 4 5 6]"),
    (
        [c(np.arange(27).reshape(3, 3, 3))],
        {"summarize": 1},
        "[[[0 ... 2]\n  ...\n  [6 ... 8]]\n\n ...\n\n [[18 ... 20]\n  ...\n  [24 ... 26]]]",
    ),
    (["a{}b", c(1), "{}"], {"sep": "|", "end": "!\n"}, "a{}b|1|{}!"),
    (["{", "}", c(1), {}], {"sep": ""}, "{}1{}"),
]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
@pytest.mark.parametrize(("inputs", "options", "text"), TEXTS)
def test_text(inputs, options, text, wrap, capsys):
    def show():
        tf.print(*inputs, **options)

    wrap(show)()
    assert capsys.readouterr() == ("", text + "\n")


def test_a_function_prints_on_every_call_in_program_order(capsys):
    count = tf.Variable(0)

    @tf.function
    def step():
        tf.print("before", count, output_stream=sys.stdout)
        count.assign_add(1)
        tf.print("after", count, output_stream=sys.stdout)

    step()
    step()
    assert capsys.readouterr().out == "before 0\nafter 1\nbefore 1\nafter 2\n"


def test_the_stream_is_looked_up_when_the_op_runs():
    @tf.function
    def greet():
        tf.print("hello")

    greet.get_concrete_function()
    with contextlib.redirect_stderr(io.StringIO()) as stream:
        greet()
    assert stream.getvalue() == "hello\n"


def test_a_file_is_appended_to(tmp_path):
    path = tmp_path / "log.txt"
    for number in (1, 2):
        tf.print(c(number), output_stream=f"file://{path}")
    assert path.read_text() == "1\n2\n"
    with pytest.raises(tf.errors.OpError, match="missing"):
        tf.print(1, output_stream=f"file://{tmp_path / 'missing' / 'log.txt'}")


def test_printing_to_the_log(caplog):
    tf.print("loss", c(0.5), output_stream=tf.get_logger().warning)
    assert [(r.levelname, r.message) for r in caplog.records] == [("WARNING", "loss 0.5")]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_a_failed_assertion_shows_its_message_and_values(wrap):
    def check(x):
        tf.debugging.assert_less(x, 3, message="too many", summarize=2)

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"too many.*x < y.*\[1 5\.\.\.\].*3"):
        wrap(check)(c([1, 5, 2]))


def test_a_failed_assertion_stops_later_updates():
    total = tf.Variable(0)

    @tf.function
    def add(x):
        tf.debugging.assert_positive(x)
        total.assign_add(x)

    add(c(2))
    with pytest.raises(tf.errors.InvalidArgumentError):
        add(c(-1))
    assert int(total) == 2
