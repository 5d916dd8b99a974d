import pytest

from tfnb.notebook._views import wording


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (wording.number, 0.000012345, "1.23e-5"),
        (wording.number, -2.5e10, "-2.5e10"),
        (wording.number, 50256, "50256"),
        (wording.number, float("inf"), "inf"),
        (wording.size, 0, "0 B"),
        (wording.size, 999_999, "1 MB"),
        (wording.duration, 1234.5, "1.23 ms"),
        (wording.duration, 4e9, "4000 s"),
        (wording.shape, (None, 3), "[?, 3]"),
        (wording.device, "/job:localhost/replica:0/task:0/device:GPU:1", "GPU:1"),
        (wording.device, "/job:worker/task:2/device:CPU:0", "/job:worker/task:2/device:CPU:0"),
    ],
)
def test_wording(write, value, text):
    assert write(value) == text
