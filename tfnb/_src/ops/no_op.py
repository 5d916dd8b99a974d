"""The op that only has control inputs."""

from tfnb._src.core.op_def import op


@op()
def NoOp() -> None:
    """Does nothing."""
