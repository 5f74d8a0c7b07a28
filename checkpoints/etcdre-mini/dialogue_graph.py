"""The heterogeneous dialogue graph and its five graph-attention layers. A batch of windows is one graph."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_etcdre import EtcdreConfig
from .scatter_ops import scatter_mean, scatter_softmax, scatter_sum
from .word_features import POS_TAGS

# An utterance–word edge's feature is the word's part of speech; the other kinds of edge come after those.
SPEAKER_EDGE, ENTITY_EDGE, TYPE_WORD_EDGE, TYPE_ENTITY_EDGE, EDGE_FEATURES = range(len(POS_TAGS), len(POS_TAGS) + 5)


@dataclass
class GraphInputs:
    """A batch's windows, words, utterances and entities, each numbered through the batch. Speakers are entities."""

    word_tokens: Tensor  # (words,) each word's place among the encoder's flattened states
    word_utterances: Tensor  # (words,)
    window_words: Tensor  # (windows, length) padded with -1
    utterance_windows: Tensor  # (utterances,)
    entity_windows: Tensor  # (entities,)
    entity_types: Tensor  # (entities,)
    entity_kinds: Tensor  # (entities,) 0: only spoken of, 1: a numbered speaker, 2: a named speaker
    entity_roles: Tensor  # (entities, length, roles) each word's roles towards the entity
    mention_edges: Tensor  # (2, edges) entity, word
    speaker_edges: Tensor  # (2, edges) entity, utterance that it speaks
    naming_edges: Tensor  # (2, edges) entity, utterance that names it
    pairs: Tensor  # (2, pairs) subject, object; each window's are padded to whole blocks


class Edges(NamedTuple):
    sources: Tensor
    targets: Tensor
    features: Tensor

    def reversed(self) -> "Edges":
        return Edges(self.targets, self.sources, self.features)


class GraphAttention(nn.Module):
    """One layer, from the sources j to the targets i of each edge.

    a_ij = softmax_j(LeakyReLU(w · [h_i; h_j; e_ij])),  u_i = h_i + g W_o ELU(Σ_j a_ij W_v h_j),
    h_i' = LayerNorm(u_i + g FFN(u_i)), where the gate g is 1 as published, or learned from 0.1.
    """

    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__()
        width, heads, inner = config.hidden_size, config.graph_heads, config.graph_heads * config.graph_head_size
        self.heads = heads
        self.source_score = nn.Linear(width, heads)
        self.target_score = nn.Linear(width, heads, bias=False)
        self.edge_score = nn.Embedding(EDGE_FEATURES, heads)
        self.value = nn.Linear(width, inner)
        self.output = nn.Linear(inner, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, config.graph_feed_forward_size),
            nn.GELU(),
            nn.Dropout(config.dropout),
            nn.Linear(config.graph_feed_forward_size, width),
        )
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Parameter(torch.empty(1)) if config.gated_graph else None

    def forward(self, sources: Tensor, targets: Tensor, edges: Edges) -> Tensor:
        scores = self.source_score(sources)[edges.sources] + self.target_score(targets)[edges.targets]
        scores = F.leaky_relu(scores + self.edge_score(edges.features), 0.2)
        weights = scatter_softmax(scores, edges.targets, len(targets))
        values = self.value(sources).index_select(0, edges.sources).unflatten(1, (self.heads, -1))
        messages = scatter_sum((weights[..., None] * values).flatten(1), edges.targets, len(targets))
        gate = 1.0 if self.gate is None else self.gate
        updated = targets + gate * self.output(F.elu(messages).to(targets.dtype))
        return self.norm(updated + gate * self.feed_forward(updated))


class DialogueGraph(nn.Module):
    """Passes messages utterance → basic → type → basic → utterance → basic; basic nodes are words and entities."""

    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__()
        self.type_count = config.type_count
        self.type_embeddings = nn.Embedding(config.type_count, config.hidden_size)
        self.layers = nn.ModuleList(GraphAttention(config) for _ in range(5))

    def forward(self, words: Tensor, entities: Tensor, word_pos: Tensor, graph: GraphInputs) -> tuple[Tensor, Tensor]:
        """Update `(words, width)` and `(entities, width)` states."""
        window_count = len(graph.window_words)
        # Each window has type nodes of its own, or the documents of a batch would talk to each other.
        entity_type_nodes = graph.entity_windows * self.type_count + graph.entity_types
        types = scatter_mean(entities, entity_type_nodes, window_count * self.type_count)
        types = types + self.type_embeddings.weight.repeat(window_count, 1)
        utterances = scatter_mean(words, graph.word_utterances, len(graph.utterance_windows))
        basic = torch.cat([words, entities])

        word_nodes, entity_nodes = torch.arange(len(basic), device=basic.device).split([len(words), len(entities)])
        from_utterances = _join(
            Edges(graph.word_utterances, word_nodes, word_pos),
            _edges(graph.speaker_edges[1], entity_nodes[graph.speaker_edges[0]], SPEAKER_EDGE),
            _edges(graph.naming_edges[1], entity_nodes[graph.naming_edges[0]], ENTITY_EDGE),
        )
        from_types = _join(
            _edges(entity_type_nodes[graph.mention_edges[0]], graph.mention_edges[1], TYPE_WORD_EDGE),
            _edges(entity_type_nodes, entity_nodes, TYPE_ENTITY_EDGE),
        )

        basic = self.layers[0](utterances, basic, from_utterances)
        types = self.layers[1](basic, types, from_types.reversed())
        basic = self.layers[2](types, basic, from_types)
        utterances = self.layers[3](basic, utterances, from_utterances.reversed())
        basic = self.layers[4](utterances, basic, from_utterances)
        return basic[: len(words)], basic[len(words) :]


def _edges(sources: Tensor, targets: Tensor, feature: int) -> Edges:
    return Edges(sources, targets, torch.full_like(sources, feature))


def _join(*parts: Edges) -> Edges:
    return Edges(*(torch.cat(column) for column in zip(*parts, strict=True)))
