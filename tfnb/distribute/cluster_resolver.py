"""tf.distribute.cluster_resolver: how a process finds out about its cluster."""

from tfnb._src.distribute.resolvers import (
    ClusterResolver,
    SimpleClusterResolver,
    TFConfigClusterResolver,
)

__all__ = ["ClusterResolver", "SimpleClusterResolver", "TFConfigClusterResolver"]
