import pytest

import tfnb as tf


@pytest.fixture
def strategy():
    return tf.distribute.MirroredStrategy(tf.runtime.ensure_cpus(2))


@pytest.fixture(params=["eager", "traced"])
def mode(request):
    """Wraps a function so that it runs in one of the two ways."""
    return tf.function if request.param == "traced" else lambda function: function
