"""Dropout that takes four choices from each random number. PyTorch's own costs a tenth of a training step on a CPU."""

import torch
from torch import Tensor, nn


def use_quick_dropout(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Dropout and 0 < module.p < 1:
            module.__class__ = QuickDropout


class QuickDropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        bits = torch.empty(states.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: states.numel()].view(states.shape)
        kept = (draws >= round(self.p * 2**16) - 2**15).view(torch.uint8)
        return states * kept.to(states.dtype) * (1 / (1 - self.p))
