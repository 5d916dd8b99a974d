"""tf.nn.experimental: dropout with other sources of chance."""

from tfnb._src.library.nn.dropout import general_dropout, stateless_dropout

__all__ = ["general_dropout", "stateless_dropout"]
