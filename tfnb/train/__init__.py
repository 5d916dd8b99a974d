"""Checkpoints, and other things that training needs."""

from tfnb._src.formats.checkpoints.checkpoint import Checkpoint, CheckpointOptions
from tfnb._src.formats.checkpoints.manager import CheckpointManager
from tfnb._src.formats.checkpoints.reading import list_variables, load_checkpoint, load_variable
from tfnb._src.formats.checkpoints.state_file import (
    checkpoints_iterator,
    get_checkpoint_state,
    latest_checkpoint,
)
from tfnb._src.formats.checkpoints.views import CheckpointView, TrackableView

_LAZY = {
    "ClusterDef": "tfnb._src.base.protos",
    "ClusterSpec": "tfnb._src.distribute.cluster_spec",
    "ExponentialMovingAverage": "tfnb._src.library.moving_average",
    "JobDef": "tfnb._src.base.protos",
    "ServerDef": "tfnb._src.base.protos",
}
_LAZY |= dict.fromkeys(
    [
        "BytesList",
        "Example",
        "Feature",
        "FeatureList",
        "FeatureLists",
        "Features",
        "FloatList",
        "Int64List",
        "SequenceExample",
    ],
    "tfnb._src.base.protos",
)

__all__ = [
    "Checkpoint",
    "CheckpointManager",
    "CheckpointOptions",
    "CheckpointView",
    "TrackableView",
    "checkpoints_iterator",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
]
