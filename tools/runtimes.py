"""Choose what `import tensorflow` gives."""

from __future__ import annotations

import importlib
import os
import sys
from types import ModuleType


def load_tensorflow(runtime: str) -> ModuleType:
    """Make `import tensorflow` give `runtime`, "tfnb" or "tensorflow", and import it."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    if runtime == "tensorflow":
        return importlib.import_module(runtime)
    importlib.import_module(runtime).alias_tensorflow()
    module = importlib.import_module("tensorflow")
    if any("_pywrap_tf" in name for name in sys.modules):
        raise SystemExit("real TensorFlow was loaded beside the runtime under test")
    return module
