import pytest

import tfnb as tf


@pytest.fixture
def set_options():
    """Sets the optimiser's options until the test ends."""
    optimizer = tf.config.optimizer
    yield optimizer.set_experimental_options
    optimizer.set_experimental_options(dict.fromkeys(optimizer.get_experimental_options()))
