"""Findings about Keras models point at the user's line, and name the layer."""

from tests.findings.programs import check, each_program, new_namespace

DATA = """
layers = tf.keras.layers
inputs = np.linspace(-1, 1, 30, dtype="float32").reshape(10, 3)
labels = inputs.sum(1)
"""


@each_program("""
## a layer makes a NaN
model = tf.keras.Sequential([layers.Activation(tf.math.log, name="logs"), layers.Dense(1)])
guess = model(inputs)  # <- nonfinite-value /logs`
loss = tf.reduce_mean(guess)
## a layer cuts the path
model = tf.keras.Sequential([layers.Dense(2), layers.Activation(tf.round, name="steps")])
with tf.GradientTape() as tape:
    guess = model(inputs)  # <- not-differentiable /steps` | kernel
tape.gradient(guess, model.trainable_variables)
## the loss is outside the tape
model = layers.Dense(1)
with tf.GradientTape() as tape:
    guess = model(inputs)
loss = tf.keras.losses.MeanSquaredError()(labels, guess)  # <- outside-tape
tape.gradient(loss, model.trainable_variables)
""")
def test_findings(source):
    check(source, new_namespace(DATA))


def test_fitting_a_sound_model_with_batches_of_several_sizes_gets_none():
    source = """
        parts = [layers.Dense(2), layers.BatchNormalization(), layers.Dense(1)]
        model = tf.keras.Sequential(parts)
        model.compile("adam", "mse", metrics=["mae"])
        model.fit(inputs, labels, batch_size=3, validation_split=0.2, verbose=0)
        for size in (1, 2, 3):
            model.predict_on_batch(inputs[:size])
    """
    check(source, new_namespace(DATA))
