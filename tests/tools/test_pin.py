"""The pins cover the project, and fit every build of torch."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools import ROOT
from tools.pin import format_pins


def pinned(text):
    return dict(line.split("==") for line in text.splitlines() if not line.startswith("#"))


def test_pins_leave_out_what_belongs_to_one_build_of_torch():
    resolved = {"torch": "2.13.0+cpu", "nvidia-cublas": "13", "triton": "3", "ml_dtypes": "0.7"}
    report = {"install": [{"metadata": {"name": k, "version": v}} for k, v in resolved.items()]}
    assert pinned(format_pins(report)) == {"ml-dtypes": "0.7", "torch": "2.13.0"}


def test_every_dependency_has_a_pin_that_satisfies_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = pinned((ROOT / "requirements/dev.txt").read_text(encoding="utf-8"))
    for needed in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]
    ):
        version = pins.get(canonicalize_name(needed.name))
        assert version and version in needed.specifier, f"run `make pins` for {needed}"
