"""What is out of tfnb's scope, but that Keras looks up whether or not it is used."""

from types import ModuleType
from typing import Any

dtensor = ModuleType("tensorflow.experimental.dtensor")


class TPUStrategy:
    """Keras asks whether a strategy is one of these. None is."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("tfnb does not run on TPUs. Use tf.distribute.MirroredStrategy.")
