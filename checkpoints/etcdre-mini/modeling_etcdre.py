"""ETC-DRE: dialogue relation extraction under entity-type constraints, as published and extended."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration_etcdre import EtcdreConfig
from .constraint_graph import ConstraintGraph, allowed_relations
from .dialogue_encoder import encode_dialogues, encode_utterances
from .dialogue_graph import DialogueGraph, GraphAttention, GraphInputs
from .dialogue_loss import DialogueLabels, dialogue_loss
from .modeling_base import RelationModel, build_encoder
from .pair_reader import PairReader, ReaderLayer
from .scatter_ops import scatter_max
from .word_features import NER_TYPES, POS_TAGS

FORBIDDEN = -1e4  # the logit of a relation that the types rule out; finite, so that losses and means stay so


@dataclass
class EtcdreOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # (pairs, relations)
    gate_logits: Tensor | None = None  # (pairs,) whether the pair is worth reporting
    trigger_logits: Tensor | None = None  # (pairs, length) where the evidence stands
    tag_logits: Tensor | None = None  # (windows, length, 1 + 2 * types) outside, then begin and inside for each type


class EtcdreModel(RelationModel):
    """`model(**processor(records))` scores pairs. The pipeline finds entities between `encode` and `classify`."""

    config_class = EtcdreConfig
    config: EtcdreConfig
    accepts_loss_kwargs = False
    allowed: Tensor

    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.encoder = build_encoder(config.encoder_config)
        embedding_size = self.encoder.get_input_embeddings().embedding_dim
        self.case_embeddings = nn.Embedding(3, embedding_size) if config.use_case_feature else None
        word_size = config.encoder_config.hidden_size
        if config.spacy_model:
            self.pos_embeddings = nn.Embedding(len(POS_TAGS), config.word_feature_size)
            self.ner_embeddings = nn.Embedding(len(NER_TYPES), config.word_feature_size)
            word_size += 2 * config.word_feature_size
        self.projection = nn.Identity() if word_size == width else nn.Linear(word_size, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.tagger = nn.Linear(width, 1 + 2 * config.type_count) if config.use_mention_tagger else None

        self.kind_embeddings = nn.Embedding(3, width)
        self.dialogue_graph = DialogueGraph(config) if config.use_dialogue_graph else None
        self.constraint_graph = ConstraintGraph(config)

        argument_size = 2 * width + config.constraint_size * config.use_type_information
        pair_size = width if config.reader_layers else 2 * argument_size
        self.reader = PairReader(config) if config.reader_layers else None
        if self.reader is not None:
            self.argument_projection = nn.Linear(argument_size, 2 * width)
            self.product_projection = nn.Linear(width, width, bias=False)
            self.query_norm = nn.LayerNorm(width)
        self.classifier = nn.Linear(pair_size, len(config.relations))
        if config.use_constraint_graph:
            self.constraint_bias = nn.Linear(3 * config.constraint_size, 1, bias=False)
            self.constraint_projection = nn.Linear(3 * config.constraint_size, pair_size, bias=False)
        self.pair_gate = nn.Linear(pair_size, 1) if config.use_pair_gate else None
        self.register_buffer("allowed", torch.tensor(allowed_relations(config)), persistent=False)
        self.post_init()

    @staticmethod
    def companions() -> tuple[Any, Any]:
        from .pipeline_etcdre import DialogueRelationPipeline
        from .processing_etcdre import EtcdreProcessor

        return EtcdreProcessor, DialogueRelationPipeline

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_features: Tensor, labels: Any = None, **graph: Tensor
    ) -> EtcdreOutput:
        states, tag_logits = self.encode(input_ids, attention_mask, token_features)
        logits, gate_logits, trigger_logits = self.classify(states, token_features, GraphInputs(**graph))
        loss = None
        if labels is not None:
            targets = DialogueLabels(**labels)
            loss = dialogue_loss(self.config, targets, logits, gate_logits, trigger_logits, tag_logits)
        return EtcdreOutput(loss, logits, gate_logits, trigger_logits, tag_logits)

    def encode(self, input_ids: Tensor, attention_mask: Tensor, token_features: Tensor) -> tuple[Tensor, Tensor | None]:
        """Each token's state and mention tags.

        `token_features` is `(windows, length, 4)`: utterance, letter case, part of speech, and spaCy's entity type.
        """
        utterances, cases, pos_ids, ner_ids = token_features.unbind(-1)
        embeddings = self.encoder.get_input_embeddings()(input_ids)
        if self.case_embeddings is not None:
            embeddings = embeddings + self.case_embeddings(cases)
        if self.config.encoding == "utterance":
            states = encode_utterances(self.encoder, embeddings, attention_mask, utterances)
        else:
            states = encode_dialogues(self.encoder, embeddings, attention_mask, utterances, self.config.turn_causal)
        if self.config.spacy_model:
            states = torch.cat([states, self.pos_embeddings(pos_ids), self.ner_embeddings(ner_ids)], dim=-1)
        states = self.norm(self.projection(states))
        return states, None if self.tagger is None else self.tagger(states).float()

    def classify(
        self, states: Tensor, token_features: Tensor, graph: GraphInputs
    ) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """The relation, gate and trigger logits of `graph.pairs`."""
        words = states.flatten(0, 1).index_select(0, graph.word_tokens)
        entities = self._pool_mentions(words, graph) + self.kind_embeddings(graph.entity_kinds)
        if self.dialogue_graph is not None:
            word_pos = token_features[..., 2].flatten()[graph.word_tokens]
            words, entities = self.dialogue_graph(words, entities, word_pos, graph)
        constraint_vectors, type_vectors = self.constraint_graph()
        parts = [entities, self._pool_mentions(words, graph)]
        if self.config.use_type_information:
            parts.append(type_vectors[graph.entity_types])
        arguments = self.dropout(torch.cat(parts, dim=1))

        subjects, objects = graph.pairs
        trigger_logits = None
        if self.reader is None:
            pairs = torch.cat([arguments[subjects], arguments[objects]], dim=1)
        else:
            # A linear layer over [subject; object; product], applied once for each entity and not for each pair.
            as_subject, as_object = self.argument_projection(arguments).chunk(2, dim=1)
            product = self.product_projection(entities.index_select(0, subjects) * entities.index_select(0, objects))
            queries = F.gelu(as_subject.index_select(0, subjects) + as_object.index_select(0, objects) + product)
            pairs, trigger_scores = self.reader(self.query_norm(queries.to(words.dtype)), words, graph)
            pairs = self.dropout(pairs)
            if self.config.use_trigger_evidence:
                trigger_logits = trigger_scores.float()

        logits = self.classifier(pairs).float()
        if self.config.use_constraint_graph:
            # On its own, c_r in a linear layer is one bias for each relation; ⟨pair, U c_r⟩ lets the two meet.
            agreement = pairs @ self.constraint_projection(constraint_vectors).T * pairs.shape[1] ** -0.5
            logits = logits + agreement + self.constraint_bias(constraint_vectors).T
        logits = logits.masked_fill(~self.allowed[graph.entity_types[subjects], graph.entity_types[objects]], FORBIDDEN)
        return logits, None if self.pair_gate is None else self.pair_gate(pairs)[:, 0].float(), trigger_logits

    @staticmethod
    def _pool_mentions(words: Tensor, graph: GraphInputs) -> Tensor:
        return scatter_max(
            words.index_select(0, graph.mention_edges[1]), graph.mention_edges[0], len(graph.entity_types)
        )

    @torch.no_grad()
    def _init_weights(self, module: Any) -> None:
        super()._init_weights(module)
        if module is self:
            init.copy_(self.allowed, torch.tensor(allowed_relations(self.config)))
        elif module is self.classifier:
            init.constant_(module.bias, -3.0)  # most relations are absent from most pairs
        elif isinstance(module, ConstraintGraph):
            for name, edges in module.edge_lists().items():
                init.copy_(getattr(module, name), edges)
        elif isinstance(module, GraphAttention) and module.gate is not None:
            init.constant_(module.gate, 0.1)
        elif any(module is layer.role_weights for layer in self.modules() if isinstance(layer, ReaderLayer)):
            init.normal_(module.bias, std=1.0)  # each head starts with its own taste in roles
        elif isinstance(module, nn.Embedding) and module is not self.case_embeddings:
            init.normal_(module.weight, std=0.3)  # they are added to normalised states, not to word embeddings
