"""DeBERTa's attention with the same weights and results, but no gather, and only the distances that a batch has."""

from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Model, DisentangledSelfAttention

from .cpu_linear import linear

CACHED_SCORES = 40_000  # with more scores than this for each head, a CPU is quicker one head at a time


def adapt_deberta(encoder: Any) -> None:
    """Speed up DeBERTa-v3, and let it take the additive 4-D masks that other encoders take."""
    if not isinstance(encoder, DebertaV2Model):
        return
    encoder.embeddings.register_forward_pre_hook(_without_pair_mask, with_kwargs=True)
    encoder.encoder.register_forward_pre_hook(_with_boolean_mask)
    for layer in encoder.encoder.layer:
        attention: Any = layer.attention.self  # type: ignore[union-attr]
        if attention.relative_attention and attention.share_att_key and {*attention.pos_att_type} == {"c2p", "p2c"}:
            attention.__class__ = SkewedAttention


def _without_pair_mask(_: Any, args: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    return args, options | {"mask": None} if options["mask"].dim() == 4 else options


def _with_boolean_mask(_: Any, args: Any) -> tuple[Tensor, Tensor]:
    states, mask = args
    return states, mask == 0 if mask.dim() == 4 and mask.is_floating_point() else mask


class SkewedAttention(DisentangledSelfAttention):
    """score(i, j) = q_i · k_j + q_i · k(i - j) + q(i - j) · k_j, where q(d) and k(d) project a distance's embedding.

    In training, the distances' embeddings get no dropout.
    """

    def forward(  # type: ignore[override]
        self, states: Tensor, mask: Tensor, output_attentions: bool = False, **positions: Any
    ) -> Any:
        if output_attentions:
            return super().forward(states, mask, output_attentions, **positions)
        relative_pos, rel_embeddings = positions["relative_pos"], positions["rel_embeddings"]
        scale, span = (3 * self.attention_head_size) ** -0.5, self.pos_ebd_size
        # The distances from 1 - length to length - 1, and one more row that is never read.
        buckets = torch.cat([relative_pos[0, 0].flip(0), relative_pos[0, 1:, 0], relative_pos[0, 0, :1]])
        rising, falling = ((span + way).clamp(0, 2 * span - 1) for way in (buckets, -buckets))

        projections = (
            self.query_proj(states) * scale,
            self.key_proj(states),
            self.value_proj(states),
            _projected(self.key_proj, rel_embeddings, falling),
            _projected(self.query_proj, rel_embeddings, rising) * scale,
        )
        parts = [self._by_head(projection) for projection in projections]
        bias = mask[:, 0].logical_not().to(parts[0].dtype) * -1e4
        if states.is_cpu and not (self.training or torch.compiler.is_compiling()) and bias.numel() > CACHED_SCORES:
            read = torch.cat([self._attend(bias, *head) for head in zip(*(p.split(1) for p in parts), strict=True)])
        else:
            read = self._attend(bias, *parts)
        return read.permute(1, 2, 0, 3).flatten(2), None

    def _attend(
        self,
        bias: Tensor,
        queries: Tensor,
        keys: Tensor,
        values: Tensor,
        distance_keys: Tensor,
        distance_queries: Tensor,
    ) -> Tensor:
        to_distances, from_distances = _products(queries, distance_keys), _products(keys, distance_queries)
        queries, keys, values, to_distances, from_distances = (
            part.unflatten(1, bias.shape[:2]) for part in (queries, keys, values, to_distances, from_distances)
        )
        scores = _AddDistances.apply(queries @ keys.mT, to_distances, from_distances).add_(bias)
        read: Tensor = self.dropout(scores.softmax(-1)) @ values
        return read

    def _by_head(self, states: Tensor) -> Tensor:
        """`(heads, tokens, head size)`. With the heads first, one product with the distances serves a whole batch."""
        return states.reshape(-1, self.num_attention_heads, self.attention_head_size).transpose(0, 1).contiguous()


class _AddDistances(torch.autograd.Function):
    """Adds both distance terms in place. Autograd's own gradient would fill and copy each of them three times."""

    @staticmethod
    def forward(context: Any, scores: Tensor, to_distances: Tensor, from_distances: Tensor) -> Tensor:
        context.mark_dirty(scores)
        return scores.add_(_skewed(to_distances)).add_(_transposed(_skewed(from_distances)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:  # type: ignore[override]
        to_distances, from_distances = gradient.new_zeros(2, *gradient.shape[:-1], 2 * gradient.shape[-1])
        _skewed(to_distances).copy_(gradient)
        _skewed(from_distances).copy_(_transposed(gradient))
        return gradient, to_distances, from_distances


def _products(tokens: Tensor, distances: Tensor) -> Tensor:
    return linear(tokens, distances[0]) if len(distances) == 1 else tokens @ distances.mT


def _projected(projection: Any, table: Tensor, rows: Tensor) -> Any:
    """Project the smaller of the two. In an export the whole table's projection is a constant."""
    is_table_smaller = torch.compiler.is_compiling() or len(table) < len(rows)
    return projection(table)[rows] if is_table_smaller else projection(table[rows])


def _skewed(by_distance: Tensor) -> Tensor:
    """A `(..., n, n)` view of `(..., n, 2n)`, whose row i starts at column n - 1 - i."""
    length = by_distance.shape[-2]
    return by_distance.flatten(-2)[..., length - 1 : -1].unflatten(-1, (length, 2 * length - 1))[..., :length]


def _transposed(scores: Tensor) -> Tensor:
    """A CPU transposes 16-bit integers three times as fast as 16-bit floats."""
    return scores.view(torch.int16).mT.contiguous().view(scores.dtype) if scores.itemsize == 2 else scores.mT
