"""A labelled conversation as training examples: one for each window, with the labels that its text supports."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch
from torch import Tensor

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.conversation import Conversation, open_pairs
from etcdre.dialogue_entities import WindowEntity
from etcdre.dialogue_inputs import Scene
from etcdre.dialogue_loss import IGNORED
from etcdre.dialogue_windows import UPPER_CASE, Window
from etcdre.name_search import Stretch, lowered, occurrences
from etcdre.pair_reader import PAIR_BLOCK
from etcdre.records import Relation
from etcdre.relation_scheme import ALIAS_RELATION

UNRELATED_PAIRS = 20  # at least this many are sampled for each window; more fill up its last block
# Beside a pair gate, the relation logits learn mostly which relation it is, and only a little that there is none.
UNRELATED_WEIGHT = 0.25


@dataclass(slots=True)
class PairLabel:
    relations: list[int]
    weight: float
    trigger_tokens: list[int]


@dataclass(slots=True)
class DialogueExample:
    scene: Scene
    labels: list[PairLabel]
    tags: np.ndarray
    is_excerpt: bool = False  # its pairs have no gold answer: only a teacher's

    def __len__(self) -> int:
        return len(self.scene.window)


class Labeller:
    """Labels the windows of one record. A record with `pairs` is labelled in part; any other, exhaustively."""

    def __init__(self, conversation: Conversation, related: np.ndarray) -> None:
        self.conversation, self.config, self.related = conversation, conversation.config, related
        record = conversation.record
        self.exhaustive = "pairs" not in record
        self.gold: defaultdict[tuple[str, str], list[Relation]] = defaultdict(list)
        for pair in record.get("pairs", []):
            self.gold[pair["subject"], pair["object"]] = []
        for relation in record.get("relations", []):
            self.gold[relation["subject"], relation["object"]].append(relation)
        links = (fact for fact in record.get("relations", []) if fact["relation"] == ALIAS_RELATION)
        self.owners = {link["object"]: link["subject"] for link in links} if self.exhaustive else {}
        text = lowered("\n".join(turn["text"] for turn in record["turns"]))
        triggers = {relation.get("trigger", "") for relation in record.get("relations", [])}
        self.spoken_triggers = {trigger for trigger in triggers if any(occurrences(text, trigger))}

    def example(
        self, window: Window, rng: random.Random, decoys: Sequence[WindowEntity] = ()
    ) -> DialogueExample | None:
        """The window's labelled pairs and a sample of its others, or None if it teaches nothing."""
        listed = self.conversation.listed
        present = listed.in_window(window)
        tags = self._tags(window, list(present.values()))
        is_whole = len(self.conversation.windows) == 1 and window is self.conversation.windows[0]
        if is_whole and not self.exhaustive:  # a few of DialogRE's arguments are never spoken
            present |= {name: listed.entity(name, []) for pair in self.gold for name in pair if name not in present}
        entities = [*present.values(), *decoys]
        text = lowered(window.text)
        pairs, labels, known = [], [], set()
        meanings = [self._meanings(entity) for entity in present.values()]
        for s, o in product(range(len(meanings)), repeat=2):
            ends = product(meanings[s], meanings[o]) if s != o else [(meanings[s][0],) * 2]
            gold_ends = next(((a, b) for a, b in ends if (a.name, b.name) in self.gold), None)
            if gold_ends:
                known.add((s, o))
                if label := self._label(window, text, *gold_ends, is_whole):
                    pairs.append((s, o))
                    labels.append(label)
        if self.exhaustive or self.config.use_pair_gate:
            others = [pair for pair in open_pairs(entities, self.related, self.config) if pair not in known]
            room = UNRELATED_PAIRS + -(len(pairs) + UNRELATED_PAIRS) % PAIR_BLOCK
            for pair in rng.sample(others, min(room, len(others))):
                pairs.append(pair)
                labels.append(PairLabel([], self._unrelated_weight if self.exhaustive else 0.0, []))
        return DialogueExample(Scene(window, entities, pairs), labels, tags) if pairs or self.exhaustive else None

    def has_relation(self, window: Window) -> bool:
        """Whether a prefix already shows one of the relations."""
        present, text = self.conversation.listed.in_window(window), lowered(window.text)
        pairs = ((present[s], present[o]) for s, o in self.gold if s in present and o in present)
        return any((label := self._label(window, text, *pair, False)) and label.relations for pair in pairs)

    def _meanings(self, entity: WindowEntity) -> list[WindowEntity]:
        """The entity, and whom it names: the facts hang on "Speaker 2" or "Tom Baker", and are true of "Tom" too."""
        owner = self.owners.get(entity.name, entity.name)
        is_name = self.conversation.listed.entity(owner, []).type == entity.type  # and not "Mum"
        return [entity, replace(entity, name=owner)] if is_name and owner != entity.name else [entity]

    @property
    def _unrelated_weight(self) -> float:
        return UNRELATED_WEIGHT if self.config.use_pair_gate else 1.0

    def _label(
        self, window: Window, text: str, subject: WindowEntity, object_: WindowEntity, is_whole: bool
    ) -> PairLabel | None:
        """A pair's relations that this window shows, or None when it cannot be known which those are."""
        relations: list[int] = []
        evidence: list[Stretch] = []
        gold = self.gold[subject.name, object_.name]
        for relation in gold:
            trigger = relation.get("trigger", "")
            places = list(occurrences(text, trigger))
            if places or is_whole or trigger not in self.spoken_triggers:
                if not (places or is_whole or subject.spans or object_.spans) and self.exhaustive:
                    return None  # two speakers, and nothing tells in which window their fact comes out
                relations.append(self.config.relations.index(relation["relation"]))
                evidence += places
            elif not self.exhaustive:
                return None
        if relations and not evidence:  # a name, a title or an age is its own evidence
            evidence = object_.spans if not object_.speakers else subject.spans if not subject.speakers else []
        weight = 1.0 if relations or not gold else self._unrelated_weight
        return PairLabel(relations, weight, [token for span in evidence for token in window.tokens_in(*span)])

    def _tags(self, window: Window, entities: list[WindowEntity]) -> np.ndarray:
        tags = np.full(len(window), IGNORED)
        tags[window.spoken] = 0
        if not self.exhaustive:  # only related entities are listed, so any other capitalised word may be a name
            unsure, word_end = False, -1
            for token, start, end in zip(window.spoken, window.starts, window.ends, strict=True):
                is_capitalised = window.cases[token] == UPPER_CASE and window.text[start:end].strip() != "I"
                unsure = is_capitalised or (unsure and start == word_end and window.text[start:end].isalpha())
                tags[token], word_end = IGNORED if unsure else 0, end
        mentions = [(span, self.config.type_id(entity.type)) for entity in entities for span in entity.spans]
        for span, type_id in sorted(mentions, key=lambda mention: mention[0][1] - mention[0][0]):
            if tokens := window.tokens_in(*span):
                tags[tokens] = 2 + 2 * type_id
                tags[tokens[0]] = 1 + 2 * type_id
        return tags


def label_tensors(examples: Sequence[DialogueExample], config: EtcdreConfig) -> dict[str, Tensor]:
    """The fields of `DialogueLabels`."""
    count, length = sum(example.scene.padded_pairs for example in examples), max(map(len, examples))
    relations, triggers = np.zeros((count, len(config.relations)), np.float32), np.zeros((count, length), bool)
    relation_weights, gate_weights = np.zeros((2, count), np.float32)
    tags = np.full((len(examples), length), IGNORED)
    first = 0
    for index, example in enumerate(examples):
        tags[index, : len(example)] = example.tags
        for row, label in enumerate(example.labels, first):
            relations[row, label.relations], triggers[row, label.trigger_tokens] = 1, True
            if not example.is_excerpt:
                relation_weights[row], gate_weights[row] = label.weight, 1
        first += example.scene.padded_pairs
    arrays = {
        "relations": relations,
        "relation_weights": relation_weights,
        "gate_weights": gate_weights,
        "triggers": triggers,
        "tags": tags,
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def teacher_weights(examples: Sequence[DialogueExample]) -> Tensor:
    """How much a teacher's answer counts for each pair. It answers for unlabelled pairs too."""
    weights: list[float] = []
    for example in examples:
        weights += [max(label.weight, UNRELATED_WEIGHT) for label in example.labels]
        weights += [0.0] * (example.scene.padded_pairs - len(example.labels))
    return torch.tensor(weights)
