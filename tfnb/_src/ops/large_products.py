"""Large matrix products on processors where torch's own choice of library is the slow one.

torch multiplies with Intel's MKL, which leaves AVX-512 unused on AMD's processors. oneDNN, which
torch also carries, uses it and takes half the time.
"""

import torch

from tfnb._src.ops.large import is_large

_FEATURES = torch.cpu.get_capabilities()
# Only AMD's processors have SSE4a.
_PREFERS_ONEDNN = bool(
    _FEATURES.get("sse4a") and _FEATURES.get("avx512_f") and torch.backends.mkldnn.is_available()
)
# oneDNN spends a millisecond on each new shape, which a smaller product would not soon repay.
_LEAST_MULTIPLICATIONS = 2**24
# It first copies a left factor that is transposed, and that pays only if the result is this wide.
_LEAST_COLUMNS_TO_COPY = 256


def suits_onednn(a: torch.Tensor, b: torch.Tensor) -> bool:
    """Whether `by_onednn` is the quicker way to multiply a matrix, or a stack of them, by `b`."""
    return (
        _PREFERS_ONEDNN
        and b.ndim == 2
        and a.numel() * b.shape[1] >= _LEAST_MULTIPLICATIONS
        and a.dtype is torch.float32
        and all(is_large(x, least=1) for x in (a, b))
        and (a.is_contiguous() or b.shape[1] >= _LEAST_COLUMNS_TO_COPY)
        and (b.is_contiguous() or b.t().is_contiguous())
    )


def by_onednn(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(a, b.t(), None, "none", [], "")
