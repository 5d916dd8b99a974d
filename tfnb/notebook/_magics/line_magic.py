"""`%tf`: one question. Each subcommand is a function and an entry in `SUBCOMMANDS`."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import NamedTuple

from IPython.core.error import TryNext, UsageError
from IPython.core.interactiveshell import InteractiveShell

from tfnb._src.library.alias import alias_tensorflow
from tfnb._src.snapshots.looking import NothingToShow
from tfnb._src.snapshots.names import is_users
from tfnb.notebook import _showing, _views
from tfnb.notebook._magics import spelling


class Subcommand(NamedTuple):
    run: Callable[[InteractiveShell, str], None]
    argument: str  # as the help writes it; empty if there is none
    purpose: str


def _show(shell: InteractiveShell, expression: str) -> None:
    try:
        code = compile(expression, "<%tf show>", "eval")
    except SyntaxError as error:
        raise UsageError(f"{expression!r} is not a Python expression: {error.msg}.") from None
    if expression.isidentifier() and expression not in (*shell.user_ns, *dir(builtins)):
        raise spelling.unknown(expression, "name", list(filter(is_users, shell.user_ns)))
    thing = eval(code, shell.user_global_ns, shell.user_ns)
    try:
        _showing.show_as(thing, expression, shell.user_ns)
    except NothingToShow as error:
        raise UsageError(str(error)) from None


def _alias(shell: InteractiveShell, _: str) -> None:
    try:
        alias_tensorflow()
    except RuntimeError as error:
        raise UsageError(str(error)) from None


def _help(shell: InteractiveShell, _: str) -> None:
    rows = {
        "%%tf [TAB ...] [-o NAME]": "run the cell, then show its inspector",
        "    TAB": ", ".join(_views.TABS) + "; by default, all that have something to show",
        "    -o NAME": "also bind the report to NAME",
    }
    rows |= {f"%tf {name} {each.argument}": each.purpose for name, each in SUBCOMMANDS.items()}
    width = max(map(len, rows))
    print("\n".join(f"{usage:{width}}  {purpose}" for usage, purpose in rows.items()))


SUBCOMMANDS = {
    "show": Subcommand(_show, "EXPR", "show a tensor, nest, module, tape, function or graph"),
    "alias": Subcommand(_alias, "", "make `import tensorflow` give tfnb"),
    "help": Subcommand(_help, "", "show this"),
}


def run(shell: InteractiveShell, line: str) -> None:
    name, argument, *_ = *(line.strip() or "help").split(maxsplit=1), ""
    if name in _views.TABS:
        raise UsageError(f"{name!r} is a tab. Did you mean `%%tf {name}`, on a cell's first line?")
    if name not in SUBCOMMANDS:
        raise spelling.unknown(name, "subcommand", SUBCOMMANDS)
    subcommand = SUBCOMMANDS[name]
    argument = "" if argument.startswith("#") else argument
    if bool(argument) != bool(subcommand.argument):
        raise UsageError(f"Usage: %tf {name} {subcommand.argument}".rstrip())
    subcommand.run(shell, argument)


def completions(text: str) -> list[str]:
    if len(f"{text}_".split()) > 2:
        raise TryNext  # What follows the subcommand is Python.
    return list(SUBCOMMANDS)
