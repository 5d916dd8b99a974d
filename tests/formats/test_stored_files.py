"""Files that TensorFlow and earlier releases wrote. Add to the fixtures, and never replace one."""

import json
from pathlib import Path

import numpy as np
import pytest

import tfnb as tf
from tests.formats import models
from tools import exchange_files

WRITERS = sorted(path.stem for path in Path(__file__).with_name("fixtures").glob("*.zip"))


def answers():
    return json.loads(Path("answers.json").read_text())


@pytest.mark.parametrize("writer", WRITERS)
def test_they_give_the_answers_that_their_writer_did(unpack, writer):
    unpack(writer)
    exchange_files.read(tf, answers())


def test_what_we_write_gives_tensorflows_answers_and_keys(unpack):
    unpack("tensorflow-2.21")
    wanted, keys = answers(), tf.train.list_variables("managed")
    for folder in ("managed", "functions", "tables", "named"):
        tf.io.gfile.rmtree(folder)
    exchange_files.read(tf, {name: wanted[name] for name in exchange_files.write(tf)})
    assert tf.train.list_variables("managed") == keys


@pytest.mark.parametrize("name", ["functions", "tables", "keras_2"])
def test_a_loaded_model_can_be_saved_over_itself(unpack, name):
    unpack("tensorflow-2.21")
    tf.saved_model.save(tf.saved_model.load(name), name)
    again = getattr(models, f"ask_{name}")(tf, tf.saved_model.load(name))
    models.assert_close(again, answers()[name])


def test_slices_in_several_shards_are_joined(unpack):
    unpack("tensorflow-2.21")
    reader = tf.train.load_checkpoint("sharded/model")
    assert reader.debug_string() == b"other (DT_INT32) [1]\nparts (DT_FLOAT) [150,2]\n"
    assert reader.get_variable_to_dtype_map() == {"other": tf.int32, "parts": tf.float32}
    np.testing.assert_array_equal(reader.get_tensor("parts"), np.arange(300).reshape(150, 2))
    Path("sharded/model.data-00001-of-00002").unlink()
    with pytest.raises(tf.errors.NotFoundError, match="data-00001-of-00002"):
        reader.get_tensor("other")


def test_a_checkpoint_of_tensorflow_1_restores_by_name(unpack):
    unpack("tensorflow-2.21")
    w = tf.Variable([0.0, 0.0], name="layer/w")
    tf.train.Checkpoint(any_name=w).restore("named").assert_consumed()
    assert w.numpy().tolist() == [1, 2]
