"""When a kernel may take a way that is quicker only for large tensors on the CPU."""

import torch

_PLAIN = (torch.float32, torch.float64, torch.int32, torch.int64)


def is_large(x: torch.Tensor, least: int = 2**18) -> bool:
    """Whether a tensor is large, and is plain memory that NumPy can read too."""
    return (
        x.numel() >= least
        and x.is_cpu
        and x.dtype in _PLAIN
        and type(x) is torch.Tensor
        and not torch.compiler.is_compiling()
        and not torch._C._are_functorch_transforms_active()
    )
