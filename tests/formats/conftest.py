import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def unpack(here):
    """Unpacks a fixture into the working folder."""

    def unpack(name):
        with zipfile.ZipFile(Path(__file__).with_name("fixtures") / f"{name}.zip") as archive:
            archive.extractall(here)

    return unpack
