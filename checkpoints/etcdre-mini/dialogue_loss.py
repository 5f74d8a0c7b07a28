"""ETC-DRE's training loss."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional as F

from .configuration_etcdre import EtcdreConfig

IGNORED = -100


@dataclass
class DialogueLabels:
    relations: Tensor  # (pairs, relations) 0 or 1
    relation_weights: Tensor  # (pairs,) 0 where a pair's relations are unknown
    gate_weights: Tensor  # (pairs,) 0 for padding
    triggers: Tensor  # (pairs, length) true on the evidence
    tags: Tensor  # (windows, length)


def dialogue_loss(
    config: EtcdreConfig,
    labels: DialogueLabels,
    logits: Tensor,
    gate_logits: Tensor | None,
    trigger_logits: Tensor | None,
    tag_logits: Tensor | None,
) -> Tensor:
    """Binary cross-entropy over the relations, plus a term for each extension that is switched on."""
    relation_losses = F.binary_cross_entropy_with_logits(logits, labels.relations, reduction="none").sum(1)
    loss = weighted_mean(relation_losses, labels.relation_weights)
    if gate_logits is not None:
        gate_losses = F.binary_cross_entropy_with_logits(gate_logits, labels.relations.amax(1), reduction="none")
        loss = loss + weighted_mean(gate_losses, labels.gate_weights)
    if trigger_logits is not None:
        # Minus the log of the attention mass on the trigger, however it is spread there.
        on_trigger = trigger_logits.masked_fill(~labels.triggers, -1e4).logsumexp(1)
        trigger_losses = trigger_logits.logsumexp(1) - on_trigger
        loss = loss + config.trigger_loss_weight * weighted_mean(trigger_losses, labels.triggers.any(1))
    if tag_logits is not None:
        tag_losses = F.cross_entropy(tag_logits.transpose(1, 2), labels.tags, ignore_index=IGNORED, reduction="none")
        loss = loss + config.tagger_loss_weight * weighted_mean(tag_losses, labels.tags != IGNORED)
    return loss


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1)
