"""tf.keras is real Keras. This module puts it in its own place."""

import sys

from tfnb._src.keras.loading import load_keras

sys.modules[__name__] = load_keras()
