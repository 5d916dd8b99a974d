"""Gives graph functions their names in the library, and finds them for as long as they live."""

from __future__ import annotations

import itertools
import weakref

from tfnb._src.execution.graph_function import GraphFunction

by_name: weakref.WeakValueDictionary[str, GraphFunction] = weakref.WeakValueDictionary()
_numbers = itertools.count(1)


def name_of(function: GraphFunction, prefix: str = "") -> str:
    """The name that no other function has. The first to ask for it enters the function here."""
    name = function.derived.get("library name")
    if name is None:
        name = function.derived["library name"] = f"{prefix}{function.name}_{next(_numbers)}"
        by_name[name] = function
    return name


def keep_name(function: GraphFunction) -> None:
    """Lets a function that came with a name keep it. It belongs to its graph, and not here."""
    function.derived["library name"] = function.name
