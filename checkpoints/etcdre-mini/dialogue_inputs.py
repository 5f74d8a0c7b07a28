"""Windows, their entities and their pairs as the model's tensors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .configuration_etcdre import EtcdreConfig
from .dialogue_entities import WindowEntity
from .dialogue_windows import Window
from .pair_reader import PAIR_BLOCK, ROLES


@dataclass(slots=True)
class Scene:
    """A window, its entities, and the ordered pairs of them to classify."""

    window: Window
    entities: list[WindowEntity]
    pairs: list[tuple[int, int]]

    @property
    def padded_pairs(self) -> int:
        """The rows that this scene takes in the model's output; its pairs come first."""
        return -(-len(self.pairs) // PAIR_BLOCK) * PAIR_BLOCK


def token_inputs(windows: Sequence[Window], pad_id: int) -> dict[str, Tensor]:
    """The arguments of `EtcdreModel.encode`."""
    shape = (len(windows), max(map(len, windows)))
    ids, mask, features = np.full(shape, pad_id), np.zeros(shape, np.int64), np.zeros((*shape, 4), np.int64)
    for row, window in enumerate(windows):
        length = len(window)
        ids[row, :length], mask[row, :length] = window.ids, 1
        features[row, :length, 0], features[row, :length, 1] = window.utterances, window.cases
        features[row, :length, 2:] = window.features
    arrays = {"input_ids": ids, "attention_mask": mask, "token_features": features}
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def graph_inputs(
    scenes: Sequence[Scene], rows: Sequence[int], row_length: int, config: EtcdreConfig
) -> dict[str, Tensor]:
    """The fields of `GraphInputs`. Scene i reads the start of row `rows[i]` of the encoder's states."""
    length = max(len(scene.window) for scene in scenes)
    window_words = np.full((len(scenes), length), -1)
    roles = np.zeros((sum(len(scene.entities) for scene in scenes), length, ROLES), dtype=bool)
    parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    first_word = first_utterance = first_entity = 0
    for index, (scene, row) in enumerate(zip(scenes, rows, strict=True)):
        window, entities = scene.window, scene.entities
        words, utterances = np.arange(len(window)), np.array(window.utterances)
        mentions, speaks, named = _incidence(scene)
        pairs = np.zeros((2, scene.padded_pairs), np.int64)
        pairs[:, : len(scene.pairs)] = np.array(scene.pairs).reshape(-1, 2).T
        window_words[index, : len(window)] = first_word + words
        types = np.array([config.type_id(entity.type) for entity in entities])
        own_roles = [*turn_roles(speaks, named, utterances), *name_roles(mentions, window, types)]
        roles[first_entity : first_entity + len(entities), : len(window)] = np.stack(own_roles, axis=2)
        arrays = {
            "word_tokens": row * row_length + words,
            "word_utterances": first_utterance + utterances,
            "utterance_windows": np.full(len(window.passages), index),
            "entity_windows": np.full(len(entities), index),
            "entity_types": types,
            "entity_kinds": np.array([bool(entity.speakers) + entity.named for entity in entities]),
            "mention_edges": np.add(mentions.nonzero(), [[first_entity], [first_word]]),
            "speaker_edges": np.add(speaks.nonzero(), [[first_entity], [first_utterance]]),
            "naming_edges": np.add(named.nonzero(), [[first_entity], [first_utterance]]),
            "pairs": first_entity + pairs,
        }
        for name, array in arrays.items():
            parts[name].append(array)
        first_word += len(window)
        first_utterance += len(window.passages)
        first_entity += len(entities)
    joined = {name: np.concatenate(arrays, axis=-1) for name, arrays in parts.items()}
    joined |= {"window_words": window_words, "entity_roles": roles}
    return {name: torch.from_numpy(array) for name, array in joined.items()}


def turn_roles(speaks: np.ndarray, named: np.ndarray, utterances: np.ndarray) -> list[np.ndarray]:
    """Six `(entities, words)` roles: the entity speaks, or is named in, the word's previous, own or next turn."""
    around = np.zeros((2, len(speaks), speaks.shape[1] + 2), dtype=bool)
    around[:, :, 1:-1] = speaks, named
    return [role for step in range(3) for role in around[:, :, utterances + step]]


def name_roles(mentions: np.ndarray, window: Window, types: np.ndarray) -> list[np.ndarray]:
    """Three `(entities, words)` roles: the word mentions the entity; the entity is the last of its type to have been
    named, so a pronoun may mean it; it is the next to be named in the word's turn, as after "my brother".
    """
    words, utterances = np.arange(len(window)), np.array(window.utterances)
    spoken = np.zeros_like(mentions)
    spoken[:, window.spoken] = mentions[:, window.spoken]
    last = np.maximum.accumulate(np.where(spoken, words, -1), axis=1)
    latest = np.empty_like(last)
    for kind in set(types.tolist()):
        latest[types == kind] = last[types == kind].max(axis=0)
    coming = np.minimum.accumulate(np.where(spoken, words, len(words))[:, ::-1], axis=1)[:, ::-1]
    soonest = coming.min(axis=0)
    in_turn = np.append(utterances, -1)[soonest] == utterances
    return [mentions, (last == latest) & (last >= 0), (coming == soonest) & in_turn]


def _incidence(scene: Scene) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each entity: the words that mention it, the utterances that it speaks, and those that name it."""
    window = scene.window
    mentions = np.zeros((len(scene.entities), len(window)), dtype=bool)
    speaks, named = np.zeros((2, len(scene.entities), len(window.passages)), dtype=bool)
    for index, entity in enumerate(scene.entities):
        labels = [token for speaker in entity.speakers for token in window.label_tokens.get(speaker, ())]
        spoken = [token for span in entity.spans for token in window.tokens_in(*span)]
        mentions[index, labels + spoken] = True
        speaks[index, [window.utterances[token] for token in labels]] = True
        named[index, [window.utterances[token] for token in spoken]] = True
    return mentions, speaks, named
