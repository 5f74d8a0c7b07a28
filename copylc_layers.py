"""CopyLC's BiLSTM encoder and its attentive copy decoder. D is the decoder's width; see `copylc_steps` for the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .copylc_steps import BOUNDARIES, ROLES, STEPS, History

State = tuple[Tensor, Tensor]  # an LSTM's hidden and cell states, each [1, B, D]


class BiLstmEncoder(nn.Module):
    """Word embeddings and a bidirectional LSTM: token ids [B, T] to states [B, T, 2 * hidden_size]."""

    def __init__(self, *, vocab_size: int, embedding_size: int, hidden_size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(vocab_size, embedding_size)
        self.dropout = nn.Dropout(dropout)
        between = dropout if layers > 1 else 0.0
        self.lstm = nn.LSTM(embedding_size, hidden_size, layers, batch_first=True, bidirectional=True, dropout=between)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.embeddings = embeddings

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        words = self.dropout(self.embeddings(input_ids))
        packed = pack_padded_sequence(words, attention_mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=input_ids.shape[1])[0]


class Memory(NamedTuple):
    """All that the decoder reads of a batch of windows, computed once."""

    tokens: Tensor  # [B, T, D]
    keys: Tensor  # [B, heads, T, D / heads]
    values: Tensor  # [B, heads, T, D / heads]
    summary: Tensor  # [B, D]: the encoder's state, from which decoding starts
    copy_bias: Tensor  # [B, 4, T]: added to the copy logits of each boundary
    mask: Tensor  # [B, T]
    word_starts: Tensor  # [B, T]
    word_ends: Tensor  # [B, T]

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(field.index_select(0, rows) for field in self))

    @staticmethod
    def joined(parts: Sequence["Memory"]) -> "Memory":
        """The windows of several batches as one, padded to the longest."""
        return Memory(*map(_padded_together, zip(*parts, strict=True)))


def _padded_together(batches: Sequence[Tensor]) -> Tensor:
    widest = max(batch.shape[1:] for batch in batches)
    joined = batches[0].new_zeros(sum(map(len, batches)), *widest)
    for batch, rows in zip(batches, joined.split([len(batch) for batch in batches]), strict=True):
        rows[tuple(map(slice, batch.shape))] = batch
    return joined


class CopyDecoder(nn.Module):
    """Scores the options of each step.

    h_i = LSTM(x_i, h_{i-1}), where x_i embeds the previous choice; c_i = attention(h_i + x_i, tokens);
    q_i = MLP([h_i; x_i; c_i]). Token t scores <W_k q_i, token_t> as boundary k; the relations and stop score W_r q_i.
    With `coverage`, the MLP also reads this triple's tokens, and each token's roles bias attention and copying.
    """

    def __init__(
        self, *, input_size: int, size: int, heads: int, relations: int, decoders: int, coverage: bool, dropout: float
    ) -> None:
        super().__init__()
        self.heads, self.coverage = heads, coverage
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Sequential(nn.Linear(input_size, size), nn.LayerNorm(size))
        self.keys_and_values = nn.Linear(size, 2 * size)
        self.summarise = nn.Linear(size, size)
        self.symbols = nn.Embedding(1 + relations, size)  # the stop symbol also opens the list
        self.kinds = nn.Embedding(STEPS, size)
        self.lstms = nn.ModuleList(nn.LSTM(size, size, batch_first=True) for _ in range(decoders))
        self.attention_query = nn.Linear(size, size)
        features = (3 + BOUNDARIES * coverage) * size
        self.mix = nn.Sequential(
            nn.Linear(features, 2 * size), nn.GELU(), nn.Linear(2 * size, size), nn.LayerNorm(size)
        )
        self.copy = nn.Linear(size, BOUNDARIES * size)  # the four boundaries' weight matrices, stacked
        self.predict = nn.Linear(size, 1 + relations)
        if coverage:
            self.attention_roles = nn.Linear(size, heads * ROLES)
            self.copy_roles = nn.Linear(size, ROLES + 1)

    def read(self, states: Tensor, copy_bias: Tensor, mask: Tensor, word_starts: Tensor, word_ends: Tensor) -> Memory:
        tokens = self.project(states)
        keys, values = self.keys_and_values(tokens).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        summary = self.summarise((tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)).tanh()
        return Memory(tokens, keys.contiguous(), values.contiguous(), summary, copy_bias, mask, word_starts, word_ends)

    def forward(self, memory: Memory, history: History, state: State | None) -> tuple[Tensor, State]:
        """The unmasked logits [B, N, O] of `history.steps`, and the state after the last of them."""
        inputs = self.dropout(self._embed(memory, history.previous) + self.kinds(history.kinds))
        hidden, state = self._recur(inputs, memory.summary, history.steps, state)
        taken = history.continuations(history.before) if self.coverage else None
        roles = None if taken is None else history.roles(taken)
        features = [hidden, inputs, self._attend(hidden + inputs, memory, roles)]
        if self.coverage:
            features.append(torch.einsum("bntk,btd->bnkd", history.current.to(inputs.dtype), memory.tokens).flatten(2))
        query = self.dropout(self.mix(torch.cat(features, -1)))

        boundary = history.kinds.clamp(max=BOUNDARIES - 1)
        pointer = self.copy(query).unflatten(-1, (BOUNDARIES, -1))[:, torch.arange(len(boundary)), boundary]
        copied = (pointer @ memory.tokens.mT).float() * query.shape[-1] ** -0.5 + memory.copy_bias[:, boundary]
        symbols = self.predict(query).float()
        if taken is not None and roles is not None:
            weights = self.copy_roles(query).float()
            copied = copied + (roles * weights[:, :, None, :ROLES]).sum(-1)
            symbols = symbols + taken[..., : symbols.shape[-1]] * weights[..., ROLES:]
        return torch.cat([symbols, copied], -1), state

    def _embed(self, memory: Memory, options: Tensor) -> Tensor:
        positions = options - self.symbols.num_embeddings
        copied = memory.tokens.gather(1, positions.clamp(min=0)[..., None].expand(-1, -1, memory.tokens.shape[-1]))
        return torch.where(positions[..., None] >= 0, copied, self.symbols(options * (positions < 0)))

    def _recur(self, inputs: Tensor, summary: Tensor, steps: range, state: State | None) -> tuple[Tensor, State]:
        start = summary[None].to(inputs.dtype)
        hidden, cell = state or (start, torch.zeros_like(start))
        if len(self.lstms) == 1:
            output, last = self.lstms[0](inputs, (hidden, cell))
            return output, last
        # CopyLC-Mul: each triple has its decoder, which starts between the encoder's state and its predecessor's last.
        outputs = []
        for triple in range(steps.start // STEPS, (steps.stop - 1) // STEPS + 1):
            first = triple * STEPS - steps.start
            if triple and first >= 0:
                hidden, cell = (hidden + start) / 2, cell / 2
            lstm = self.lstms[min(triple, len(self.lstms) - 1)]
            output, (hidden, cell) = lstm(inputs[:, max(first, 0) : first + STEPS], (hidden, cell))
            outputs.append(output)
        return torch.cat(outputs, 1), (hidden, cell)

    def _attend(self, hidden: Tensor, memory: Memory, roles: Tensor | None) -> Tensor:
        query = self.attention_query(hidden).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        scores = query @ memory.keys.mT * query.shape[-1] ** -0.5
        if roles is not None:
            weights = self.attention_roles(hidden).unflatten(-1, (self.heads, ROLES))
            scores = scores + torch.einsum("bnhr,bntr->bhnt", weights, roles.to(weights.dtype))
        attention = F.softmax(scores.masked_fill(~memory.mask[:, None, None], -torch.inf), -1)
        return (attention @ memory.values).transpose(1, 2).flatten(2)
