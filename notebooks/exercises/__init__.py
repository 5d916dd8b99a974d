"""Checks the answers to the exercises. The solutions are in the folder beside this one."""

import importlib
import pkgutil
import textwrap

from .judging import NotYet


def check(name, *answer):
    """Says whether an answer is right, and if it is not, gives a hint."""
    lessons = (
        importlib.import_module(f".{m.name}", __name__) for m in pkgutil.iter_modules(__path__)
    )
    (judge,) = (vars(each)[f"check_{name}"] for each in lessons if f"check_{name}" in vars(each))
    try:
        judge(*answer)
    except NotYet as verdict:
        for line in f"✗ Not yet. {verdict}".splitlines():  # Jupyter would break it inside a word
            print(textwrap.fill(line, 90, subsequent_indent="  "))
    else:
        print("✓ Right.")
