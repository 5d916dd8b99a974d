"""Finding the syntax tree of a function."""

import ast

from tfnb._src.autograph.source import find_source


def double(x):
    return x + x


def test_a_tree_is_copied_without_what_others_hung_on_its_shared_nodes(monkeypatch):
    shared_load = ast.parse("x").body[0].value.ctx
    monkeypatch.setattr(shared_load, "parent", ast.parse("another = module"), raising=False)
    first, second = (find_source(double.__code__, globals()).tree for _ in range(2))
    assert first.body[0] is not second.body[0]
    assert first.body[0].lineno == double.__code__.co_firstlineno + 1
    assert not any(hasattr(node, "parent") for node in ast.walk(first))
