"""tf.distribute.experimental: the options of collectives, and the context of a value function."""

from tfnb._src.distribute.options import (
    CommunicationImplementation,
    CommunicationOptions,
    ValueContext,
)
from tfnb._src.distribute.options import CommunicationImplementation as CollectiveCommunication

__all__ = [
    "CollectiveCommunication",
    "CommunicationImplementation",
    "CommunicationOptions",
    "ValueContext",
]
