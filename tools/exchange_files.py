"""Has tfnb and real TensorFlow each read the checkpoints and SavedModels that the other writes.

    .venv/bin/python -m tools.exchange_files write tfnb FOLDER
    .oracle/bin/python -m tools.exchange_files read tensorflow FOLDER

`write` also records the answers that the objects give, and `read` compares its own with those.
The fixtures in tests/formats/fixtures are zipped folders from `write`. TensorFlow's has a model of
Keras 2 too, if the package tf-keras can be imported.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from tests.formats import models
from tools.runtimes import load_tensorflow


def write(tf: Any) -> dict[str, Any]:
    manager = tf.train.CheckpointManager(models.state(tf), "managed", max_to_keep=2)
    for _ in range(3):
        manager.save()
    net, signatures = models.functions(tf)
    tf.saved_model.save(net, "functions", signatures)
    Path("words.txt").write_text("a\nb\n")
    tables = models.tables(tf, "words.txt")
    tf.saved_model.save(tables, "tables")
    answers = {"functions": models.ask_functions(tf, net), "tables": models.ask_tables(tf, tables)}
    Path("words.txt").unlink()

    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        v1.get_variable("layer/w", initializer=[1.0, 2.0])
        session.run(v1.global_variables_initializer())
        v1.train.Saver(save_relative_paths=True).save(session, "named/model", global_step=3)
    return answers


def write_what_only_tensorflow_can(tf: Any) -> dict[str, Any]:
    v1 = tf.compat.v1
    config = v1.ConfigProto(device_count={"CPU": 2})
    Path("sharded").mkdir(exist_ok=True)
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        whole, pieces = np.arange(300.0).reshape(150, 2), v1.fixed_size_partitioner(3)

        def rows(shape: Any, dtype: Any, partition_info: Any) -> Any:
            return tf.constant(whole[partition_info.var_offset[0] :][: shape[0]], dtype)

        v1.get_variable("parts", whole.shape, partitioner=pieces, initializer=rows)
        with tf.device("/CPU:1"):
            v1.get_variable("other", initializer=[7])
        session.run(v1.global_variables_initializer())
        v1.train.Saver(sharded=True).save(
            session, "sharded/model", write_meta_graph=False, write_state=False
        )

    answers = {}
    for name, package in (("keras_2", "tf_keras"), ("keras_3", "keras")):
        if importlib.util.find_spec(package):
            model = _keras_model(importlib.import_module(package))
            model.export(name, verbose=False) if package == "keras" else model.save(name)
            answers[name] = getattr(models, f"ask_{name}")(tf, tf.saved_model.load(name))
    return answers


def _keras_model(keras: Any) -> Any:
    layers = keras.layers
    stack = [
        layers.Conv2D(2, 2, activation="relu"),
        layers.BatchNormalization(),
        layers.MaxPool2D(),
    ]
    head = [layers.Flatten(), layers.Dense(3, activation="softmax")]
    keras.utils.set_random_seed(1)
    model = keras.Sequential([keras.Input((4, 4, 2)), *stack, *head])
    model.compile("adam", "mse")
    model.train_on_batch(models.KERAS_INPUT, np.ones((2, 3)))
    return model


def read(tf: Any, answers: dict[str, Any]) -> None:
    blank = models.state(tf, scale=0)
    blank.restore(tf.train.latest_checkpoint("managed")).assert_consumed()
    models.assert_close(models.values_of(blank), models.values_of(models.state(tf)))
    models.assert_close(tf.train.load_variable("named", "layer/w").tolist(), [1.0, 2.0])
    for name, answer in answers.items():
        models.assert_close(getattr(models, f"ask_{name}")(tf, tf.saved_model.load(name)), answer)


def read_in_sessions(tf: Any, answers: dict[str, Any]) -> None:
    """As TensorFlow Serving and programs for TensorFlow 1 do."""
    v1 = tf.compat.v1

    def serve(folder: str, feeds: dict[str, Any], output: str) -> Any:
        with tf.Graph().as_default(), v1.Session() as session:
            signature = v1.saved_model.load(session, ["serve"], folder).signature_def[
                "serving_default"
            ]
            fed = {signature.inputs[name].name: value for name, value in feeds.items()}
            return session.run(signature.outputs[output].name, fed).tolist()

    models.assert_close(serve("functions", {"x": [1, 3]}, "output_0"), answers["functions"][0])
    models.assert_close(serve("tables", {"words": ["a", "b", "c"]}, "found"), answers["tables"][0])
    with tf.Graph().as_default(), v1.Session() as session:
        v1.train.import_meta_graph("named/model-3.meta").restore(session, "named/model-3")
        models.assert_close(session.run("layer/w/Read/ReadVariableOp:0").tolist(), [1.0, 2.0])


def main(action: str, runtime: str, folder: str) -> None:
    tf, is_real = load_tensorflow(runtime), runtime == "tensorflow"
    Path(folder).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    recorded = Path("answers.json")
    if action == "write":
        answers = write(tf) | (write_what_only_tensorflow_can(tf) if is_real else {})
        recorded.write_text(json.dumps(answers))
    else:
        read(tf, json.loads(recorded.read_text()))
        if is_real:
            read_in_sessions(tf, json.loads(recorded.read_text()))
        print(f"{runtime} agrees with all that is in {folder}")


if __name__ == "__main__":
    main(*sys.argv[1:])
