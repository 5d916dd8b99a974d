"""`import tensorflow` gives tfnb."""

import importlib
import importlib.util
import subprocess
import sys
import types

import pytest

import tfnb


@pytest.fixture(autouse=True)
def _undo_the_alias(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if name.partition(".")[0] == "tensorflow":
            del sys.modules[name]


def test_every_form_of_import_gives_our_own_modules():
    specs = tfnb.__spec__, tfnb.nest.__spec__
    tfnb.alias_tensorflow()
    import tensorflow.nest
    import tensorflow.nest as nest
    from tensorflow import errors
    from tensorflow.nest import flatten

    assert tensorflow is tfnb
    assert nest is tfnb.nest is sys.modules["tfnb.nest"] is sys.modules["tensorflow.nest"]
    assert errors is tfnb.errors
    assert flatten is tfnb.nest.flatten
    assert (tfnb.__name__, nest.__name__) == ("tfnb", "tfnb.nest")
    assert (tfnb.__spec__, nest.__spec__) == specs


def test_aliasing_again_does_nothing():
    tfnb.alias_tensorflow()
    finders = list(sys.meta_path)
    importlib.import_module("tensorflow")
    tfnb.alias_tensorflow()
    assert sys.meta_path == finders


def test_libraries_that_look_for_tensorflow_find_a_spec():
    tfnb.alias_tensorflow()
    assert sys.modules["tensorflow"] is tfnb
    assert importlib.util.find_spec("tensorflow") is not None


@pytest.mark.parametrize("name", ["tensorflow._src", "tensorflow.lite", "tensorflow.python.tpu"])
def test_private_and_unknown_modules_are_refused(name):
    tfnb.alias_tensorflow()
    with pytest.raises(ModuleNotFoundError, match="stands for tfnb"):
        importlib.import_module(name)
    assert name not in sys.modules


def test_other_names_that_start_alike_are_left_alone():
    tfnb.alias_tensorflow()
    assert importlib.util.find_spec("tensorflow_of_no_such_kind") is None


def test_it_is_too_late_once_the_real_one_is_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", types.ModuleType("tensorflow"))
    with pytest.raises(RuntimeError, match="Restart"):
        tfnb.alias_tensorflow()


def test_the_compiler_of_torch_imports_after_the_alias():
    source = "import tfnb; tfnb.alias_tensorflow(); import tensorflow, torch._dynamo"
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
