"""Linear layers through oneDNN. PyTorch sends float32 to MKL, which leaves half of an AMD core's AVX-512 idle."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# The operator is the one that `torch.compile` emits for a linear layer on a CPU.
HAS_ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")
SMALLEST_PRODUCT = 2**22  # multiplications; a smaller product does not repay the kernel made for each new shape

# oneDNN and PyTorch's wrapper of it each keep the kernels of 1,024 shapes, which comes to 500 MB over a corpus.
# A batch needs only its own few. Both read their limit at their first use.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, with oneDNN for float32 inference on a CPU."""
    if (
        not HAS_ONEDNN
        or torch.is_grad_enabled()
        or torch.compiler.is_compiling()
        or inputs.numel() * len(weight) < SMALLEST_PRODUCT
        or not (inputs.is_cpu and inputs.dtype == weight.dtype == torch.float32)
        or torch.is_autocast_enabled("cpu")
        or not torch.backends.mkldnn.enabled
    ):
        return F.linear(inputs, weight, bias)
    output: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return output


@contextmanager
def onednn_layers(model: nn.Module) -> Iterator[None]:
    """Send the model's linear layers through `linear`. Only for a while, as quantisers look for `nn.Linear` itself."""
    layers = [module for module in model.modules() if type(module) is nn.Linear] if HAS_ONEDNN else []
    for layer in layers:
        layer.__class__ = _OnednnLinear
    try:
        yield
    finally:
        for layer in layers:
            layer.__class__ = nn.Linear


class _OnednnLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
