import doctest
from pathlib import Path

from tfnb._src.core.op_def import registry
from tfnb._src.devices import custom_ops


def test_the_examples_in_the_manual():
    page = Path(__file__).parents[2] / "docs" / "devices.md"
    result = doctest.testfile(str(page), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    del registry[custom_ops.declared.pop("SoftShrink").name]
    assert result.attempted and not result.failed
