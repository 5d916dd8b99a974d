"""tf.nn: activations, losses, convolution and pooling."""

from tfnb._src.library.math.norms import l2_normalize
from tfnb._src.library.math.sorting import top_k
from tfnb._src.library.math.special import sigmoid, softplus
from tfnb._src.library.math.trigonometry import tanh
from tfnb._src.library.nn.activations import (
    bias_add,
    elu,
    gelu,
    leaky_relu,
    log_softmax,
    relu,
    relu6,
    selu,
    silu,
    softmax,
    softsign,
)
from tfnb._src.library.nn.activations import silu as swish
from tfnb._src.library.nn.convolution import conv1d, conv2d, conv2d_transpose
from tfnb._src.library.nn.layers import batch_normalization, dropout, embedding_lookup, moments
from tfnb._src.library.nn.losses import (
    in_top_k,
    l2_loss,
    sigmoid_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits,
    sparse_softmax_cross_entropy_with_logits,
    weighted_cross_entropy_with_logits,
)
from tfnb._src.library.nn.pooling import (
    avg_pool,
    avg_pool1d,
    avg_pool2d,
    max_pool,
    max_pool1d,
    max_pool2d,
)

__all__ = [
    "avg_pool",
    "avg_pool1d",
    "avg_pool2d",
    "batch_normalization",
    "bias_add",
    "conv1d",
    "conv2d",
    "conv2d_transpose",
    "dropout",
    "elu",
    "embedding_lookup",
    "gelu",
    "in_top_k",
    "l2_loss",
    "l2_normalize",
    "leaky_relu",
    "log_softmax",
    "max_pool",
    "max_pool1d",
    "max_pool2d",
    "moments",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "sigmoid_cross_entropy_with_logits",
    "silu",
    "softmax",
    "softmax_cross_entropy_with_logits",
    "softplus",
    "softsign",
    "sparse_softmax_cross_entropy_with_logits",
    "swish",
    "tanh",
    "top_k",
    "weighted_cross_entropy_with_logits",
]
