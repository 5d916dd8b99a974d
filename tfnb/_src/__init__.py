"""The runtime. Nothing here is public.

This runs first, so it is where torch is loaded.
"""

import importlib
import os


def _load_torch() -> None:
    """An idle thread of torch's spins for milliseconds before it sleeps.

    If it shares a core with the thread that it waits for, as it will while any other program is
    busy, each op then takes that long. GNU OpenMP reads the number of spins when it is loaded.
    """
    is_chosen = {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if not is_chosen:
        os.environ["GOMP_SPINCOUNT"] = "10000"
    try:
        importlib.import_module("torch")
    finally:
        if not is_chosen:
            del os.environ["GOMP_SPINCOUNT"]


_load_torch()
