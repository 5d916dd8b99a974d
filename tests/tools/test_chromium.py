"""Where `make test` looks for a browser."""

import sys

import pytest

from tools.chromium import SETTING, find_chromium


def test_the_setting_comes_first(monkeypatch):
    monkeypatch.setenv(SETTING, sys.executable)
    assert find_chromium() == sys.executable


def test_a_wrong_setting_is_not_passed_over(monkeypatch, tmp_path):
    monkeypatch.setenv(SETTING, str(tmp_path / "absent"))
    with pytest.raises(SystemExit, match=SETTING):
        find_chromium()


def test_no_browser(monkeypatch, tmp_path):
    monkeypatch.delenv(SETTING, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_chromium() is None
