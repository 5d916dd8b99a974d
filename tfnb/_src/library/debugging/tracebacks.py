"""Whether a notebook leaves the runtime's own frames out of its tracebacks."""

_is_filtering = True


def enable_traceback_filtering() -> None:
    """Makes a notebook's tracebacks end at the user's line, as they do to begin with."""
    global _is_filtering
    _is_filtering = True


def disable_traceback_filtering() -> None:
    """Makes a notebook's tracebacks show the frames inside tfnb too."""
    global _is_filtering
    _is_filtering = False


def is_traceback_filtering_enabled() -> bool:
    """Whether a notebook hides the frames inside tfnb.

    >>> tf.debugging.is_traceback_filtering_enabled()
    True
    """
    return _is_filtering
