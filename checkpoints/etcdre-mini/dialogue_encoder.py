"""The two ways to run a pretrained encoder over a window: all its turns together, or each on its own."""

from typing import Any

import torch
from torch import Tensor

UTTERANCE_BATCH = 48


def encode_dialogues(encoder: Any, embeddings: Tensor, mask: Tensor, utterances: Tensor, turn_causal: bool) -> Tensor:
    """One sequence for each window. When turn-causal, a token sees its own turn and the earlier ones."""
    if turn_causal:
        visible = (utterances[:, :, None] >= utterances[:, None, :]) & mask[:, None, :].bool()
        mask = embeddings.new_zeros(visible.shape).masked_fill(~visible, -1e4)[:, None]
    return encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state


def encode_utterances(encoder: Any, embeddings: Tensor, mask: Tensor, utterances: Tensor) -> Tensor:
    """One sequence for each utterance, as published, in batches of like length. States return to their windows."""
    windows, length = mask.shape
    tokens = mask.flatten().nonzero()[:, 0]
    _, lengths = (tokens // length * length + utterances.flatten()[tokens]).unique_consecutive(return_counts=True)
    firsts = tokens[lengths.cumsum(0) - lengths]
    places, states = [], []
    for batch in lengths.argsort().split(UTTERANCE_BATCH):
        steps = torch.arange(int(lengths[batch].max()), device=mask.device)
        real = steps < lengths[batch, None]
        rows = (firsts[batch, None] + steps) * real
        encoded = encoder(inputs_embeds=embeddings.flatten(0, 1)[rows], attention_mask=real.long()).last_hidden_state
        places.append(rows[real])
        states.append(encoded[real])
    output = states[0].new_zeros(windows * length, states[0].shape[1])
    return output.index_copy(0, torch.cat(places), torch.cat(states)).view(windows, length, -1)
