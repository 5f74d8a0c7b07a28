"""Attention as two matrix products. In bfloat16 on a CPU, it trains faster than PyTorch's fused kernel."""

from typing import Any

from torch import Tensor
from torch.nn import functional as F
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

NAME = "matrix_products"
# Encoders whose attention takes nothing but a mask, a scale and dropout.
PLAIN_ENCODERS = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")


def use_matrix_products(encoder: Any) -> None:
    if isinstance(encoder, PreTrainedModel) and encoder.config.model_type in PLAIN_ENCODERS:
        AttentionInterface.register(NAME, _attention)
        AttentionMaskInterface.register(NAME, eager_mask)
        encoder.set_attn_implementation(NAME)


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    scores = (query * scaling) @ key.transpose(2, 3)
    if attention_mask is not None:
        scores += attention_mask.to(scores.dtype)  # transformers' own eager attention widens all the scores here
    weights = F.dropout(scores.softmax(-1), dropout, module.training)
    return (weights @ value).transpose(1, 2).contiguous(), None
