"""Corners of Python that must survive conversion, and the errors of staged control flow."""

import subprocess
import sys
import traceback

import pytest

import tfnb as tf

ONE, MINUS_ONE = tf.constant(1), tf.constant(-1)


class Base:
    def scale(self):
        return 10


class Account(Base):
    def __init__(self):
        self.__fee = 2

    @tf.function
    def charge(self, x):
        __total = x * super().scale()
        if x > 0:
            __total -= self.__fee
        return __total


def test_private_names_and_super():
    account = Account()
    assert [int(account.charge(x)) for x in (ONE, MINUS_ONE)] == [8, -10]


def test_attributes_items_and_closures_are_merged_after_a_branch():
    @tf.function
    def f(x):
        state, holder, total = {"n": x}, Base(), x
        holder.n = x

        def double():
            nonlocal total
            total *= 2

        if x > 0:
            state["n"] += 1
            holder.n += 2
            double()
        return state["n"], holder.n, total

    assert [list(map(int, f(x))) for x in (ONE, MINUS_ONE)] == [[2, 3, 2], [-1, -1, -1]]


def test_two_lambdas_on_one_line_are_told_apart():
    pair = lambda x: 1 if x > 0 else 2, lambda x: 3 if x > 0 else 4
    assert [int(tf.function(f)(MINUS_ONE)) for f in pair] == [2, 4]


def test_builtins_work_on_tensors_of_unknown_size():
    @tf.function(input_signature=[tf.TensorSpec([None])])
    def f(x):
        ordered = sorted(x), sorted(x, key=abs, reverse=True)
        return len(x), int(x[0]), float(len(x)), abs(x[1]), min(x[0], x[1]), *ordered

    results = [y.numpy().tolist() for y in f([2.5, -3.0, 1.0])]
    assert results == [3, 2, 3.0, 3.0, -3.0, [-3.0, 1.0, 2.5], [-3.0, 2.5, 1.0]]


class Countdown:
    """An iterator that runs in the graph, through the interface that tf.data's have."""

    def __init__(self, start):
        self.left = tf.Variable(start)

    def __iter__(self):
        return self

    def __next__(self):
        raise AssertionError("a staged loop never asks for this")

    def get_next_as_optional(self):
        value = self.left.assign_sub(1) + 0
        methods = {"has_value": lambda _: value >= 0, "get_value": lambda _: value}
        return type("Optional", (), methods)()


def test_a_loop_over_an_iterator_is_staged_and_takes_no_more_than_it_uses():
    @tf.function
    def total(numbers, last):
        result = 0
        for n in numbers:
            if n == 3:
                continue
            result += n
            if n == last:
                break
        return result

    numbers = Countdown(6)
    assert int(total(numbers, tf.constant(2))) == 5 + 4 + 2
    assert int(total(numbers, tf.constant(9))) == 1 + 0
    assert total.experimental_get_tracing_count() == 1


def test_a_traceback_has_the_lines_as_they_were_written():
    def inner(x):
        for _ in tf.range(2):
            if x > 0:
                raise KeyError("mine")

    with pytest.raises(KeyError) as caught:
        tf.function(lambda x: inner(x))(ONE)
    frames = [f for f in traceback.extract_tb(caught.tb) if f.filename == __file__]
    assert (frames[-1].name, frames[-1].line) == ("inner", 'raise KeyError("mine")')
    assert tf.executing_eagerly()


def one_sided(x):
    if x > 0:
        result = x
    return result


def two_dtypes(x):
    if x > 0:  # noqa: SIM108
        result = x
    else:
        result = tf.cast(x, tf.float32)
    return result


def grows(x):
    history = tf.reshape(x, [1])
    while x < 3:
        history, x = tf.concat([history, history], 0), x + 1
    return history


def drifts(x):
    total = 0
    for _ in tf.range(x):
        total = tf.cast(total, tf.float32)
    return total


@pytest.mark.parametrize(
    ("function", "error", "words", "line"),
    [
        (one_sided, ValueError, "'result' must also", "if x > 0:"),
        (two_dtypes, TypeError, "'result'.*int32.*float32", "if x > 0:  # noqa: SIM108"),
        (grows, ValueError, r"'history' has shape \(1,\)", "while x < 3:"),
        (drifts, TypeError, "'total' has dtype int32", "for _ in tf.range(x):"),
    ],
)
def test_an_error_names_the_variable_at_its_statement(function, error, words, line):
    with pytest.raises(error, match=words) as caught:
        tf.function(function)(ONE)
    frames = [f for f in traceback.extract_tb(caught.tb) if f.filename == __file__]
    assert frames[-1].line == line


def test_what_is_not_converted_cannot_branch_on_a_tensor():
    plain = tf.autograph.experimental.do_not_convert(one_sided)
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError):
        tf.function(plain)(ONE)


def test_the_code_that_is_shown_is_python():
    code = tf.autograph.to_code(grows)
    assert compile(code, "shown", "exec").co_names[0] == "grows"
    assert "note_read" not in code


def test_functions_from_timed_cells_are_converted():
    program = r"""
from IPython import InteractiveShell
shell = InteractiveShell.instance()
cell = "%%time\n\n@tf.function\ndef NAME(x):\n    if x > 0:\n        return x + N\n    return x"
for text in [
    "import tfnb as tf",
    cell.replace("NAME", "f").replace("N", "1"),
    "first = f",
    cell.replace("NAME", "f").replace("N", "2"),
    "%time g = tf.function(lambda x: 7 if x > 0 else 8)",
    "assert [int(h(tf.constant(1))) for h in (first, f, g)] == [2, 3, 7]",
]:
    shell.run_cell(text, store_history=True).raise_error()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_sum_over_a_dataset_of_unknown_shapes_keeps_its_own():
    @tf.function
    def total(dataset):
        result = tf.constant(0)
        for x in dataset:
            result += x
        return result

    assert int(total(tf.data.Dataset.from_generator(lambda: [1, 2], tf.int32))) == 3
