"""Keras's files, checkpoints of its objects, and the ways to import it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfnb as tf
from tests.keras import saved

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("writer", ["tensorflow-2.21", "tfnb-0.1"])
def test_stored_files_open_and_go_on_training(writer):
    saved.check(tf, FIXTURES / writer)


def test_what_is_written_now_opens(tmp_path):
    saved.write(tf, tmp_path)
    saved.check(tf, tmp_path)


def test_a_checkpoint_has_a_model_and_its_optimizer(tmp_path):
    first, second = saved.new_model(tf), saved.new_model(tf)
    saved.two_more_losses(first)
    path = tf.train.Checkpoint(model=first, optimizer=first.optimizer).write(str(tmp_path / "at"))
    second.optimizer.build(second.trainable_variables)
    tf.train.Checkpoint(model=second, optimizer=second.optimizer).read(path).expect_partial()
    first.reset_metrics()
    second.reset_metrics()
    assert int(second.optimizer.iterations) == 2
    np.testing.assert_allclose(saved.two_more_losses(second), saved.two_more_losses(first), 1e-5)


def test_a_restore_waits_for_a_model_to_be_built(tmp_path):
    class Net(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = tf.keras.layers.Dense(2)

        def call(self, x):
            return self.dense(x)

    first, second = Net(), Net()
    expected = first(saved.X)
    path = tf.train.Checkpoint(net=first).write(str(tmp_path / "at"))
    status = tf.train.Checkpoint(net=second).read(path)
    np.testing.assert_array_equal(second(saved.X), expected)
    assert len(second.weights) == 2
    status.assert_consumed()


def test_every_way_of_importing_gives_the_one_keras():
    assert tf.losses is tf.keras.losses
    import keras
    import tensorflow.keras.layers
    from tensorflow.keras.layers import Dense
    from tfnb.keras.optimizers import Adam

    assert Dense is keras.layers.Dense is tensorflow.keras.layers.Dense
    assert Adam is tf.optimizers.Adam
    with pytest.raises(ModuleNotFoundError, match="no public module"):
        import tensorflow.python.ops.nothing


def test_keras_on_another_backend_gets_an_error_that_says_what_to_do():
    result = subprocess.run(
        [sys.executable, "-c", "import keras, tfnb; tfnb.keras"],
        env=os.environ | {"KERAS_BACKEND": "torch"},
        capture_output=True,
        text=True,
    )
    assert "Keras is loaded on 'torch'. Restart" in result.stderr
