"""What TensorFlow keeps under `tf.data.experimental`."""

from tfnb._src.data.options import AutoShardPolicy, ExternalStatePolicy
from tfnb._src.data.stages.stage import AUTOTUNE

__all__ = ["AUTOTUNE", "AutoShardPolicy", "ExternalStatePolicy"]
