"""Finds the syntax tree of a function, in a file or in a notebook cell."""

from __future__ import annotations

import ast
import functools
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from tfnb._src.autograph import timed_cells

Definition = ast.FunctionDef | ast.Lambda


class Source(NamedTuple):
    tree: Definition
    class_name: str | None  # of the nearest class around it, which private names are spelt with


def find_source(code: CodeType, module_globals: dict[str, Any]) -> Source | None:
    """A copy of the definition that `code` was compiled from, or None if its text is gone."""
    if code.co_filename in timed_cells.FILENAMES:
        text = timed_cells.text_of(code)
    else:
        text = "".join(linecache.getlines(code.co_filename, module_globals))
    candidates = _definitions(text).get((code.co_name, code.co_firstlineno), [])
    count = code.co_argcount + code.co_kwonlyargcount
    candidates = [c for c in candidates if _parameter_count(c.tree) == count]
    if len(candidates) > 1:
        # Of several lambdas on one line, it is the innermost whose body covers all the code.
        candidates = [c for c in candidates if _covers(c.tree, code)][-1:]
    return Source(_copied(candidates[0].tree), candidates[0].class_name) if candidates else None


def _copied(node: Any) -> Any:
    """Not `deepcopy`. All trees share their `Load` and `Add` nodes, and once IPython has shown a
    traceback those have a `parent`, which leads to the tree of some whole module."""
    if isinstance(node, list):
        return list(map(_copied, node))
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _copied(value) for name, value in ast.iter_fields(node)}
    return ast.copy_location(type(node)(**fields), node)


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> dict[tuple[str, int], list[Source]]:
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError):
        return {}
    found: dict[tuple[str, int], list[Source]] = {}
    for source in _walk(module):
        tree = source.tree
        first: Any = tree if isinstance(tree, ast.Lambda) else (*tree.decorator_list, tree)[0]
        found.setdefault((getattr(tree, "name", "<lambda>"), first.lineno), []).append(source)
    return found


def _walk(module: ast.AST) -> Iterator[Source]:
    pending: list[tuple[ast.AST, str | None]] = [(module, None)]
    while pending:
        node, class_name = pending.pop()
        if isinstance(node, (ast.FunctionDef, ast.Lambda)):
            yield Source(node, class_name)
        inner = node.name if isinstance(node, ast.ClassDef) else class_name
        pending += [(child, inner) for child in ast.iter_child_nodes(node)]


def _parameter_count(tree: Definition) -> int:
    return len(tree.args.posonlyargs) + len(tree.args.args) + len(tree.args.kwonlyargs)


def _covers(tree: Any, code: CodeType) -> bool:
    start = tree.body.lineno, tree.body.col_offset
    end = tree.body.end_lineno, tree.body.end_col_offset
    spans = [((a, c), (b, d)) for a, b, c, d in code.co_positions() if a and d]
    return all(start <= first and last <= end for first, last in spans)
