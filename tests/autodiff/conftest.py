import gc

import pytest

from tfnb._src.core.context import local


@pytest.fixture(autouse=True)
def _no_recorder_is_left_open():
    yield
    assert local.state.recorders == ()


@pytest.fixture
def without_cycle_collector():
    gc.disable()
    yield
    gc.enable()
