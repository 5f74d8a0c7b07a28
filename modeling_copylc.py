"""CopyLC: an encoder, a decoder that copies triples from the text, and label correction as a second task."""

import logging
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_copylc import CopylcConfig
from .copylc_layers import BiLstmEncoder, CopyDecoder, Memory, State
from .copylc_steps import BOUNDARIES, OBJECT_START, PADDING, RELATION, STEPS, STOP, SUBJECT_START, History, Triple
from .copylc_windows import CASES
from .modeling_base import RelationModel, build_encoder

logger = logging.getLogger(__name__)

# Only a guard against a decoder that never stops: the densest sentences of NYT have half a triple per token.
TRIPLES_PER_TOKEN = 2
# A decoder that writes this many hopeless triples in a row has lost its way, and will find nothing more.
PATIENCE = 3
HOPELESS_SCORE = 0.01
GOING_SHARE = 0.75  # while more windows go on, the finished ones idle along, which is cheaper than copying the rest
# Few tokens are a boundary and few relations are right, so both start out unlikely.
INITIAL_BIAS = -3.0


@dataclass
class CopylcOutput(ModelOutput):
    """`logits` [B, S, O] score the options, -inf where masked; `tag_logits` [B, T, 4] are label correction's."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    tag_logits: Tensor | None = None


class CopylcModel(RelationModel):
    """Extracts (subject, relation, object) triples from windows of tokens. `copylc_steps` explains steps and shapes.

    >>> batch = model.processor("Aarhus Airport is located in Tirstrup.")
    >>> (scores,) = model.decode(model.encode(**batch))
    >>> [model.config.relations[triple.relation] for triple in scores]
    ['location']
    """

    config_class = CopylcConfig
    config: CopylcConfig

    def __init__(self, config: CopylcConfig) -> None:
        super().__init__(config)
        if config.encoder_config is not None:
            self.encoder, width = build_encoder(config.encoder_config), config.encoder_config.hidden_size
        elif config.vocab_size is None:
            raise ValueError("CopyLC needs `encoder_config` for a pretrained encoder, or `vocab_size` for the BiLSTM")
        else:
            width = 2 * config.lstm_size
            self.encoder = BiLstmEncoder(
                vocab_size=config.vocab_size,
                embedding_size=config.embedding_size,
                hidden_size=config.lstm_size,
                layers=config.lstm_layers,
                dropout=config.dropout,
            )
        self.cases = None
        if config.use_case_feature and config.encoder_config is not None:
            self.cases = nn.Embedding(CASES, self.encoder.get_input_embeddings().embedding_dim)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.label_correction = nn.Linear(width, BOUNDARIES) if config.use_label_correction else None
        self.decoder = CopyDecoder(
            input_size=width,
            size=config.decoder_size,
            heads=config.attention_heads,
            relations=len(config.relations),
            decoders=config.decoders,
            coverage=config.use_coverage,
            dropout=config.dropout,
        )
        self.post_init()

    @staticmethod
    def companions() -> tuple[Any, Any]:
        from .pipeline_copylc import TriplePipeline
        from .processing_copylc import CopylcProcessor

        return CopylcProcessor, TriplePipeline

    def _init_weights(self, module: nn.Module) -> None:
        # These layers learn from scratch, and do so much sooner at PyTorch's scales than at BERT's 0.02.
        if isinstance(module, nn.Linear | nn.Embedding | nn.LSTM | nn.LayerNorm):
            module.reset_parameters()
        if isinstance(module, nn.Linear) and module in (self.label_correction, self.decoder.predict):
            nn.init.constant_(module.bias, INITIAL_BIAS)
        if isinstance(module, nn.Embedding) and module is self.cases:
            nn.init.zeros_(module.weight)  # so that the encoder starts as it was pretrained

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_starts: Tensor,
        word_ends: Tensor,
        token_cases: Tensor,
        labels: Tensor | None = None,
        decoys: Tensor | None = None,
    ) -> CopylcOutput:
        """Score every step of `labels` [B, S] in one call, by teacher forcing; without labels, the first step.

        `decoys` [B, S] marks choices that are fed to the decoder but are not gold.
        """
        memory, tag_logits = self._encode(input_ids, attention_mask, word_starts, word_ends, token_cases)
        choices = torch.full_like(input_ids[:, :1], STOP) if labels is None else labels.clamp(min=STOP)
        logits, history, _ = self._score(memory, choices, range(choices.shape[1]), None)
        if labels is None:
            return CopylcOutput(logits=logits, tag_logits=tag_logits)
        real = labels != PADDING
        gold = real if decoys is None else real & ~decoys
        loss = self._decoder_loss(logits, history, real, gold)
        if tag_logits is not None:
            tags = history.boundaries(gold)[memory.mask]
            correction = F.binary_cross_entropy_with_logits(tag_logits[memory.mask], tags) * BOUNDARIES
            loss = loss + self.config.correction_loss_weight * correction
        return CopylcOutput(loss=loss, logits=logits, tag_logits=tag_logits)

    def encode(
        self, input_ids: Tensor, attention_mask: Tensor, word_starts: Tensor, word_ends: Tensor, token_cases: Tensor
    ) -> Memory:
        """Read a batch once, for `decode` or `score_pairs`."""
        return self._encode(input_ids, attention_mask, word_starts, word_ends, token_cases)[0]

    @torch.no_grad()
    def decode(self, memory: Memory) -> list[dict[Triple, float]]:
        """Each window's triples with their scores. A window is finished when it stops, repeats or guesses."""
        limits = (TRIPLES_PER_TOKEN * memory.mask.sum(1)).tolist()
        found: list[dict[Triple, float]] = [{} for _ in limits]
        rows = torch.arange(len(found), device=memory.mask.device)
        choices, confidences, state = rows.new_zeros(len(rows), 0), memory.copy_bias.new_zeros(len(rows), 0), None
        going = torch.ones_like(rows, dtype=torch.bool)
        while len(rows):
            step = choices.shape[1]
            choices = F.pad(choices, (0, 1))
            logits, _, state = self._score(memory, choices, range(step, step + 1), state)
            logits = logits[:, 0]
            choices[:, step] = logits[:, STOP + 1 :].argmax(-1) + STOP + 1
            confidences = torch.cat([confidences, self._confidence(logits).gather(1, choices[:, step:])], 1)
            # Many triples may share the chance of going on, so stop competes with their sum and not with the best.
            going &= logits.softmax(-1)[:, STOP] < self.config.stop_threshold
            if step % STEPS == STEPS - 1:
                written = zip(rows.tolist(), choices[:, -STEPS:].tolist(), going.tolist(), strict=True)
                scores = confidences[:, -STEPS:].prod(-1).tolist()
                going = going.new_tensor(
                    [
                        complete and _add(found[row], self.config.layout.triple(last), score, limits[row])
                        for (row, last, complete), score in zip(written, scores, strict=True)
                    ]
                )
            if going.sum() <= GOING_SHARE * len(going):
                kept = going.nonzero()[:, 0]
                rows, choices, confidences, going = rows[kept], choices[kept], confidences[kept], going[kept]
                memory, state = memory.select(kept), (state[0][:, kept], state[1][:, kept])
        return found

    @torch.no_grad()
    def score_pairs(self, memory: Memory, boundaries: Tensor) -> Tensor:
        """[B, relations]: each relation's score for the pair whose four token positions are `boundaries` [B, 4]."""
        if not self.config.scores_pairs:
            raise ValueError("only a model with `entities_first` and `order_free` can score a given pair")
        first_token = self.config.layout.first_token
        choices = F.pad(boundaries + first_token, (0, 1))
        confidence = self._confidence(self._score(memory, choices, range(STEPS), None)[0])
        # Where the names end is the user's decision, so the model's view of that is left out.
        starts = confidence.gather(2, choices[..., None])[:, [SUBJECT_START, OBJECT_START]]
        return starts.prod(1) * confidence[:, RELATION, STOP + 1 : first_token]

    def _encode(
        self, input_ids: Tensor, attention_mask: Tensor, word_starts: Tensor, word_ends: Tensor, token_cases: Tensor
    ) -> tuple[Memory, Tensor | None]:
        if self.cases is None:
            encoded = self.encoder(input_ids=input_ids, attention_mask=attention_mask)
        else:
            words = self.encoder.get_input_embeddings()(input_ids) + self.cases(token_cases)
            encoded = self.encoder(inputs_embeds=words, attention_mask=attention_mask)
        states = self.dropout(self.norm(encoded if isinstance(encoded, Tensor) else encoded.last_hidden_state))
        tag_logits = None if self.label_correction is None else self.label_correction(states).float()
        if tag_logits is not None and self.config.correct_copy_logits:
            copy_bias = F.logsigmoid(tag_logits).mT
        else:
            copy_bias = torch.zeros(len(states), BOUNDARIES, states.shape[1], device=states.device)
        return self.decoder.read(states, copy_bias, attention_mask.bool(), word_starts, word_ends), tag_logits

    def _score(
        self, memory: Memory, choices: Tensor, steps: range, state: State | None
    ) -> tuple[Tensor, History, State]:
        history = History(self.config.layout, choices, steps, memory.mask.shape[1])
        logits, last_state = self.decoder(memory, history, state)
        allowed = history.allowed(memory.word_starts, memory.word_ends, same_span=self.config.allow_same_span)
        return logits.masked_fill(~allowed, -torch.inf), history, last_state

    def _decoder_loss(self, logits: Tensor, history: History, real: Tensor, gold: Tensor) -> Tensor:
        """Cross-entropy, averaged over the real steps. The order-free loss spreads it over every right option."""
        allowed = logits.isfinite() & real[..., None]
        right = history.remaining(gold) if self.config.order_free else F.one_hot(history.choices, logits.shape[-1])
        right = (right * allowed).float()
        spread = right / right.sum(-1, keepdim=True).clamp(min=1)
        loss = -(spread * logits.log_softmax(-1).masked_fill(~allowed, 0)).sum()
        if self.config.order_free:
            # A share of the softmax says little when several options are right, so each logit also learns to say,
            # through a sigmoid, whether its own option is.
            confidence = F.binary_cross_entropy_with_logits(logits[allowed], right[allowed], reduction="sum")
            loss = loss + self.config.confidence_loss_weight * confidence
        return loss / real.sum()

    def _confidence(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.config.order_free else logits.softmax(-1)


def _add(triples: dict[Triple, float], triple: Triple, score: float, limit: int) -> bool:
    """Record a triple, and say whether its window should go on."""
    if triple in triples:
        return False
    triples[triple] = score
    if len(triples) >= PATIENCE and max(list(triples.values())[-PATIENCE:]) < HOPELESS_SCORE:
        return False
    if len(triples) >= limit:
        logger.warning("The decoder did not stop, so one window's list was cut at %d triples.", limit)
    return len(triples) < limit
