"""`%%tf` and `%tf`, and what else `%load_ext tfnb` sets up in IPython."""

from __future__ import annotations

from typing import Any

import traitlets
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

import tfnb
from tfnb.notebook._magics import bare_values, cell_magic, line_magic, tracebacks


@magics_class
class TfMagics(Magics):
    compact = traitlets.Bool(
        True, help="Whether a bare tensor, variable, tape or function shows its compact view."
    ).tag(config=True)

    @no_var_expand
    @line_cell_magic
    def tf(self, line: str, cell: str | None = None) -> None:
        """`%%tf` runs a cell and shows its inspector. `%tf help` has the rest."""
        assert self.shell is not None
        if cell is None:
            line_magic.run(self.shell, line)
        else:
            cell_magic.run(self.shell, line, cell)


def load(shell: InteractiveShell) -> None:
    """Sets the extension up. Doing so again only binds `tf` again, if that is free."""
    shell.user_ns.setdefault("tf", tfnb)
    if TfMagics.__name__ in shell.magics_manager.registry:
        return
    magics = TfMagics(shell)
    shell.register_magics(magics)
    bare_values.install(shell, lambda: magics.compact)
    cell_magic.install(shell)
    tracebacks.install(shell)
    shell.set_hook("complete_command", _complete_cell_magic, str_key="%%tf")
    shell.set_hook("complete_command", _complete_line_magic, str_key="%tf")


def _complete_cell_magic(shell: InteractiveShell, event: Any) -> list[str]:
    return cell_magic.completions(event.text_until_cursor)


def _complete_line_magic(shell: InteractiveShell, event: Any) -> list[str]:
    return line_magic.completions(event.text_until_cursor)
