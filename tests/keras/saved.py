"""One model in each of Keras's formats. Both runtimes write it, and each reads the other's."""

import json

import numpy as np

from tests.cases.table import floats, ints

X = floats(4, 3, 2)


def new_model(tf):
    layers = tf.keras.layers
    stack = [layers.Conv1D(2, 2), layers.BatchNormalization(), layers.GRU(2), layers.Dense(3)]
    model = tf.keras.Sequential([tf.keras.Input(X.shape[1:]), *stack])
    model.compile("adam", tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def two_more_losses(model):
    """The second depends on the optimiser's state."""
    return [float(model.train_on_batch(X, ints(4, high=3))) for _ in range(2)]


def write(tf, folder):
    tf.keras.utils.set_random_seed(1)
    model = new_model(tf)
    two_more_losses(model)
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder / "model.keras")
    model.save_weights(folder / "model.weights.h5")
    model.export(str(folder / "exported"), verbose=False)
    expected = {"outputs": model(X).numpy().tolist(), "losses": two_more_losses(model)}
    (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")


def check(tf, folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    whole, refilled = tf.keras.models.load_model(folder / "model.keras"), new_model(tf)
    refilled.load_weights(folder / "model.weights.h5")
    exported = str(folder / "exported")
    served, layer = tf.saved_model.load(exported), tf.keras.layers.TFSMLayer(exported)
    for model in (whole, refilled, served.serve, layer):
        np.testing.assert_allclose(model(X), expected["outputs"], atol=1e-5)
    np.testing.assert_allclose(two_more_losses(whole), expected["losses"], 1e-4)
