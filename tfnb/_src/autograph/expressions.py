"""Rewrites the expressions that ask for a truth value, and the calls to other functions."""

from __future__ import annotations

import ast
from typing import Any


def template(code: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
    """Statements from text, placed on the line of `at`, with the names in `parts` replaced."""

    class Filler(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            block = parts.get(getattr(node.value, "id", ""))
            return block if isinstance(block, list) else self.generic_visit(node)

        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

    module = ast.parse(code)
    for node in ast.walk(module):
        if "lineno" in node._attributes:
            ast.copy_location(node, at)
            node.end_lineno, node.end_col_offset = node.lineno, node.col_offset  # type: ignore[attr-defined]
    return Filler().visit(module).body


def runtime_call(name: str, at: ast.expr, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("ag__", ast.Load()), name, ast.Load())
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, list(arguments), []), at))


def as_lambda(body: ast.expr, *parameters: str) -> ast.expr:
    arguments = ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])
    return ast.Lambda(arguments, body)


def _needs_its_frame(*nodes: ast.expr) -> bool:
    """Whether moving an expression into a lambda would change what it does."""
    return any(
        isinstance(part, (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await))
        or (isinstance(part, ast.Name) and part.id in ("super", "locals", "vars", "eval"))
        for node in nodes
        for part in ast.walk(node)
    )


class ExpressionRewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        # Only the callee is replaced. The call stays in its frame, as `super()` needs.
        node.func = runtime_call("converted", node.func, node.func)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return runtime_call("not_", node, node.operand) if isinstance(node.op, ast.Not) else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        if _needs_its_frame(*node.values[1:]):
            return node
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        return runtime_call(name, node, node.values[0], *map(as_lambda, node.values[1:]))

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        if _needs_its_frame(node.body, node.orelse):
            return node
        return runtime_call(
            "if_else", node, node.test, as_lambda(node.body), as_lambda(node.orelse)
        )

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) == 1 or _needs_its_frame(*node.comparators):
            return node
        left, right = ast.Name("left", ast.Load()), ast.Name("right", ast.Load())
        links = []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            links += [
                as_lambda(ast.Compare(left, [operator], [right]), "left", "right"),
                as_lambda(operand),
            ]
        return runtime_call("chain", node, node.left, *links)
