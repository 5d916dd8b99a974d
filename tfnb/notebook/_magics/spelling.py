"""One line of help for a word that a magic does not know."""

from __future__ import annotations

import difflib
from collections.abc import Collection

from IPython.core.error import UsageError


def unknown(word: str, kind: str, known: Collection[str]) -> UsageError:
    """The error to raise. IPython prints it with no traceback."""
    spelt = {each.lower(): each for each in known}
    nearest = [spelt[each] for each in difflib.get_close_matches(word.lower(), spelt, 1, 0.5)]
    advice = f"Did you mean {nearest[0]!r}?" if nearest else f"Try {', '.join([*known][:8])}."
    return UsageError(f"There is no {kind} {word!r}. {advice}")
