"""Random programs mean the same after AutoGraph: on Python values, and staged on tensors."""

import contextlib
import random

import pytest

import tfnb as tf
from tests.sources import define

NAMES = ["a", "b", "c"]
ARGUMENTS = [(0, 0), (1, 4), (5, 2), (7, 7), (12, 3)]


class Writer:
    """With `for_tensors`, it keeps to what has a meaning when every variable is a tensor."""

    def __init__(self, seed, for_tensors):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.for_tensors = for_tensors
        self.count = 0

    def number(self, depth=2):
        if not depth:
            return self.pick(NAMES)
        x, y, constant = self.number(depth - 1), self.number(depth - 1), self.random.randint(1, 6)
        forms = [
            f"({x} + {y}) % 13",
            f"({x} * {constant} - {y}) % 11",
            f"{x} // {constant}",
            f"({x} if {self.test(depth - 1)} else {y})",
            f"max({x}, {y})",
            f"helper({x}, {y})",
            f"(lambda n: n + 1 if n < 4 else n - 1)({x})",
        ]
        if not self.for_tensors:
            forms += [f"({self.pick(NAMES)} := {x})", f"({x} and {y})", f"({x} or {y})"]
            forms += [f"sum(n * {self.pick(NAMES)} for n in range(2))", f"note({x})"]
        return self.pick(forms)

    def test(self, depth=1):
        x, y = self.number(depth and 1), self.number(0)
        forms = [f"{x} < {y}", f"{x} % 2 == 0", f"{y} > {self.random.randint(0, 9)}"]
        forms += [f"1 < {x} <= {y}"]
        if depth:
            p, q = self.test(depth - 1), self.test(depth - 1)
            forms += [f"({p} and {q})", f"({p} or {q})", f"(not {p})"]
        return self.pick(forms)

    def block(self, depth, in_loop, may_jump=False):
        count = self.random.randint(1, 2)
        lines = [line for _ in range(count) for line in self.statement(depth, in_loop)]
        if may_jump and self.random.random() < 0.5:
            jumps = [f"return {self.number(1)}"] + ["break", "continue"] * 2 * in_loop
            lines.append(self.pick(jumps + ["raise KeyError(a)"] * (not self.for_tensors)))
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        name = self.pick(NAMES)
        kinds = ["assign"] * 2 + ["if", "if", "else", "while", "for", "with", "try"] * bool(depth)
        kinds += ["match", "except"] * bool(depth and not self.for_tensors)
        self.count += 1
        counter = f"i{self.count}"

        def inner(may_jump=True, in_loop=in_loop):
            return self.block(depth - 1, in_loop, may_jump)

        match self.pick(kinds):
            case "if":
                return [f"if {self.test()}:", *inner()]
            case "else":
                return [f"if {self.test()}:", *inner(), "else:", *inner()]
            case "while":
                header = [f"{counter} = {name} % 4", f"while {counter} > 0:", f"    {counter} -= 1"]
                return [*header, *inner(False, True), *self.maybe_else(inner)]
            case "for":
                header = [f"for {counter} in range({name} % 4):", f"    {name} += {counter}"]
                return [*header, *inner(False, True), *self.maybe_else(inner)]
            case "with":
                return ["with nullcontext():", *inner(False)]
            case "try":
                return ["try:", *inner(False), "finally:", f"    {name} = {self.number(1)}"]
            case "except":
                handler = ["except KeyError as error:", f"    {name} = error.args[0] + 1"]
                return ["try:", *inner(), *handler, *self.maybe_else(inner)]
            case "match":
                cases = ["case [0, _]:", *inner(), f"case [_, {name}] if a > 2:", *inner()]
                return [f"match [{name} % 2, c]:", *["    " + line for line in cases]]
        return [f"{name}{self.pick([' =', ' =', ': int =', ' +='])} {self.number()}"]

    def maybe_else(self, inner):
        return ["else:", *inner()] if self.random.random() < 0.3 else []

    def program(self):
        body = [*self.block(3, False), *self.block(2, False), "    return a + 20 * b + 400 * c"]
        helper = "def helper(x, y):\n    if x > y:\n        return x - y\n    return y\n"
        return helper + "\n".join(["def f(a, b):", "    c = a + 1", *body]) + "\n"


def outcome(function, *arguments):
    try:
        return int(function(*arguments))
    except KeyError as error:
        return error.args


@pytest.mark.parametrize("seed", range(100))
def test_python_values_keep_their_meaning(seed):
    source, notes = Writer(seed, for_tensors=False).program(), []
    plain = define(source, nullcontext=contextlib.nullcontext, note=lambda x: notes.append(x) or x)
    for arguments in ARGUMENTS:
        seen = []
        for function in (plain, tf.autograph.to_graph(plain), tf.function(plain)):
            notes.clear()
            seen.append((outcome(function, *arguments), list(notes)))
        assert seen[1:] == [seen[0]] * 2, source


@pytest.mark.parametrize("seed", range(100))
def test_tensors_give_what_python_does(seed):
    source = Writer(seed, for_tensors=True).program()
    plain = define(source, nullcontext=contextlib.nullcontext)
    traced = tf.function(plain)
    for arguments in ARGUMENTS:
        assert int(traced(*map(tf.constant, arguments))) == plain(*arguments), source
    assert traced.experimental_get_tracing_count() == 1
