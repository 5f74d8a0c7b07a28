"""Distillation: a trained ETC-DRE reads each training batch, and the student learns to answer as it does."""

import random
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from etcdre.dialogue_loss import weighted_mean
from etcdre.dialogue_windows import NO_CASE, Passage
from etcdre.loading import load_model
from etcdre.modeling_etcdre import EtcdreOutput
from etcdre.processing_etcdre import EtcdreProcessor
from etcdre.records import InputError, located

TEMPERATURE = 2.0  # softens the teacher's answers, so that its second choices count
DROPPED_TURNS = 0.12
SHARED_SETTINGS = ("relations", "entity_types", "encoding", "spacy_model", "use_mention_tagger", "use_pair_gate")


class Teacher:
    def __init__(self, checkpoint: str, student: EtcdreProcessor) -> None:
        self.model: Any = load_model(checkpoint).eval().requires_grad_(False)
        self.data = self.model.config.card.get("data", [])
        self.config = student.config
        with located(checkpoint):
            for name in SHARED_SETTINGS:
                if getattr(self.model.config, name, None) != getattr(self.config, name):
                    raise InputError(f"a teacher must be an ETC-DRE model with the student's {name}")
            if self.model.processor.tokenizer.get_vocab() != student.tokenizer.get_vocab():
                raise InputError("a teacher must have the student's vocabulary, as both read the same tokens")

    def loss(self, student: EtcdreOutput, inputs: dict[str, Any], pair_weights: Tensor) -> Tensor:
        """How far the student's answers are from the teacher's, with a term for each head."""
        if self.model.device != pair_weights.device:  # `to` walks every parameter, even when none has to move
            self.model.to(pair_weights.device)
        with torch.no_grad():
            taught = self.model(**inputs | {"labels": None})
        loss = weighted_mean(_binary_distance(student.logits, taught.logits).sum(1), pair_weights)
        if taught.gate_logits is not None:
            loss = loss + weighted_mean(_binary_distance(student.gate_logits, taught.gate_logits), pair_weights > 0)
        if taught.trigger_logits is not None and student.trigger_logits is not None:
            related = pair_weights * taught.logits.amax(1).sigmoid()
            distances = _distance(student.trigger_logits, taught.trigger_logits)
            loss = loss + self.config.trigger_loss_weight * weighted_mean(distances, related)
        if taught.tag_logits is not None:
            spoken = inputs["token_features"][..., 1] != NO_CASE
            distances = _distance(student.tag_logits, taught.tag_logits)
            loss = loss + self.config.tagger_loss_weight * weighted_mean(distances, spoken)
        return loss


def excerpt(passages: list[Passage], rng: random.Random) -> list[Passage]:
    """A stretch of a window with a few turns left out: talk that the teacher has not learnt by heart."""
    count = len(passages)
    first = rng.randint(0, count // 2) if rng.random() < 0.5 else 0
    last = rng.randint(first + 1, count) if rng.random() < 0.6 else count
    return [passage for passage in passages[first:last] if rng.random() >= DROPPED_TURNS] or passages


def _binary_distance(student: Any, teacher: Tensor) -> Tensor:
    """The cross-entropy of softened yes-or-no answers, less its least possible value."""
    student, teacher = student / TEMPERATURE, teacher / TEMPERATURE
    own, least = (
        F.binary_cross_entropy_with_logits(one, teacher.sigmoid(), reduction="none") for one in (student, teacher)
    )
    return (own - least) * TEMPERATURE**2


def _distance(student: Any, teacher: Tensor) -> Tensor:
    """The Kullback–Leibler divergence of softened choices along the last axis. Padding may be minus infinity."""
    own, target = ((logits.clamp(min=-1e4) / TEMPERATURE).log_softmax(-1) for logits in (student, teacher))
    return F.kl_div(own, target, reduction="none", log_target=True).sum(-1) * TEMPERATURE**2
