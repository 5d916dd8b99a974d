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


def _keep_freed_memory() -> None:
    """A training step frees megabytes at once, and wants them back in the next.

    glibc returns them to the system, which must then fault every page in again. It raises the
    size from which it does so to that of the largest block it has seen freed, up to 32 MB. This
    block is never touched, so it costs nothing.
    """
    importlib.import_module("numpy").empty(31 * 2**20, "uint8")


_load_torch()
_keep_freed_memory()
