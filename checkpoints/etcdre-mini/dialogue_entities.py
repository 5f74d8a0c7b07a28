"""The entities of one window: those that the record lists, or those that the mention tagger finds."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .configuration_etcdre import EtcdreConfig
from .dialogue_windows import Window
from .name_search import NameIndex, Stretch, find_names, lowered, occurrences, whole_words
from .records import Entity, Record
from .speakers import Cast, fold, is_personal_name, is_short_for

_MY_RELATIVE = re.compile(r"\b(?:my|our) (?!name)(?:\w+ )?[\w-]+(?<! is)(?<! me),? $", re.IGNORECASE)


@dataclass(slots=True)
class WindowEntity:
    name: str
    type: str | None
    spans: list[Stretch] = field(default_factory=list)  # spoken mentions, as offsets into the window's text
    speakers: tuple[str, ...] = ()  # the labels under which it speaks, in this window or another
    named: bool = False  # whether such a label is a personal name


class ListedEntities:
    """A record's `entities`, the arguments of its `pairs` and `relations`, and its speakers."""

    def __init__(self, record: Record, cast: Cast, config: EtcdreConfig) -> None:
        self.record, self.cast, self.config = record, cast, config
        self.entities: dict[str, Entity] = {entity["name"]: entity for entity in record.get("entities", [])}
        for item in (*record.get("pairs", []), *record.get("relations", [])):
            for name in (item["subject"], item["object"]):
                self.entities.setdefault(name, {"name": name})
        self._owners = self._find_speakers()
        self._labels: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        for speaker, name in self._owners.items():
            self._labels[name] += (speaker,)
        self._meanings = self._find_spoken_names()
        self._index = NameIndex(self._meanings)
        self._mentions: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
        for name, entity in self.entities.items():
            for span in entity.get("mentions", []):
                self._mentions[span["turn"]].append((span["start"], span["end"], name))
        for mentions in self._mentions.values():
            mentions.sort()

    def in_window(self, window: Window) -> dict[str, WindowEntity]:
        """Those who speak in the window or are named in it."""
        spans: dict[str, list[Stretch]] = {self._owners[speaker]: [] for speaker in window.label_tokens}
        for passage, offset in zip(window.passages, window.passage_starts, strict=True):
            mentions, shift = self._mentions.get(passage.turn, []), offset - passage.start
            first, last = (bisect_left(mentions, (at,)) for at in (passage.start, passage.end))
            for start, end, name in mentions[first:last]:
                spans.setdefault(name, []).append((start + shift, min(end, passage.end) + shift))
        taken = [span for stretches in spans.values() for span in stretches]
        candidates = self._index.candidates(window.text)
        for spoken, stretches in find_names(window.text, candidates, taken).items():
            spans.setdefault(self._meanings[spoken], []).extend(stretches)
        for name in candidates:  # a listed name counts inside a longer one, or in another case, rather than not at all
            is_missing = name in self.entities and name not in spans and name not in self._labels
            if (
                is_missing
                and name not in self._found_elsewhere
                and (stretches := list(occurrences(lowered(window.text), name)))
            ):
                spans[name] = stretches
        return {name: self.entity(name, sorted(stretches)) for name, stretches in spans.items()}

    def entity(self, name: str, spans: list[Stretch]) -> WindowEntity:
        labels = self._labels.get(name, ())
        entity_type = self.entities[name].get("type") or (self.config.speaker_type if labels else None)
        return WindowEntity(name, entity_type, spans, labels, any(map(self.cast.is_named, labels)))

    @cached_property
    def _found_elsewhere(self) -> set[str]:
        """The names that some turn spells properly. Asked pairs see none, as F1c must not look at later turns."""
        texts = [] if "pairs" in self.record else [turn["text"] for turn in self.record["turns"]]
        return {name for text in texts for name in find_names(text, self._index.candidates(text))}

    def _find_speakers(self) -> dict[str, str]:
        """The entity that each speaker is: by exact name, else in another case, else by alias, else by a short name."""
        owners = {speaker: speaker for speaker in self.cast.speakers if speaker in self.entities}
        names = [(name, name) for name in self.entities]
        names += [(alias, name) for name, entity in self.entities.items() for alias in entity.get("aliases", [])]
        for label, name in names:
            if speaker := self.cast.labelled(label):
                owners.setdefault(speaker, name)
        for name, entity in self.entities.items():
            may_speak = entity.get("type") in (None, "", self.config.speaker_type) and not entity.get("mentions")
            if may_speak and (speaker := self.cast.called(name)):
                owners.setdefault(speaker, name)
        for speaker in self.cast.speakers:
            self.entities.setdefault(owners.setdefault(speaker, speaker), {"name": speaker})
        return owners

    def _find_spoken_names(self) -> dict[str, str]:
        """Whom each spoken name means. An entity's own name wins over an alias, and an alias over a short name."""
        searched = {name: entity for name, entity in self.entities.items() if not entity.get("mentions")}
        others = [(alias, name) for name, entity in searched.items() for alias in entity.get("aliases", [])]
        others += [(short, name) for speaker, name in self._owners.items() for short in self.cast.short_names(speaker)]
        # The labels "A" and "You" are common words, and mean no speaker when they are spoken.
        roles = {fold(speaker) for speaker in self.cast.speakers if not is_personal_name(speaker)}
        meanings = {name: name for name in searched if fold(name) not in roles}
        claimed = {*map(fold, self.entities), *roles}
        for spoken, name in others:
            if name in searched and fold(spoken) not in claimed:
                meanings[spoken] = name
                claimed.add(fold(spoken))
        return meanings


def tagged_entities(window: Window, tags: np.ndarray, cast: Cast, config: EtcdreConfig) -> list[WindowEntity]:
    """The window's speakers, and the names that the tagger's `(length, tags)` probabilities mark."""

    def as_speaker(label: str) -> WindowEntity:
        return WindowEntity(label, config.speaker_type, [], (label,), cast.is_named(label))

    tagged = _tagged_stretches(window, tags, config.mention_threshold)
    by_name: dict[str, list[Stretch]] = {}
    spellings: dict[str, str] = {}
    for start, end in tagged:
        name = " ".join(window.text[start:end].split())
        by_name.setdefault(spellings.setdefault(fold(name), name), []).append((start, end))
    repeats = find_names(window.text, by_name, tagged)

    entities = {speaker: as_speaker(speaker) for speaker in window.label_tokens}
    for name, spans in by_name.items():
        entity_type = guess_type(window, spans, tags, config)
        speaker = cast.called(name) if entity_type == config.speaker_type else None
        if speaker is None or _may_be_namesake(window, name, spans, speaker, by_name):
            speaker = cast.labelled(name)
        entity = entities.setdefault(
            speaker or name, as_speaker(speaker) if speaker else WindowEntity(name, entity_type)
        )
        entity.spans = sorted([*entity.spans, *spans, *repeats.get(name, [])])
    return list(entities.values())


def _may_be_namesake(window: Window, name: str, spans: list[Stretch], speaker: str, names: Iterable[str]) -> bool:
    """Whether "Tom" may not be the speaker Tom Baker: there is talk of a Tom Lee, or he says "my son Tom"."""
    if any(is_short_for(name, other) and not is_short_for(other, speaker) for other in names):
        return True
    own = (start for start, _ in spans if speaker in window.passages[window.passage_at(start)].speakers)
    return any(_MY_RELATIVE.search(window.text[max(start - 40, 0) : start]) for start in own)


def guess_type(window: Window, spans: list[Stretch], tags: np.ndarray, config: EtcdreConfig) -> str | None:
    """The type that the tagger favours over an entity's mentions."""
    tokens = [token for span in spans for token in window.tokens_in(*span)]
    if not tokens:
        return None
    return [*config.entity_types, None][tags[tokens, 1:].reshape(len(tokens), -1, 2).sum(axis=(0, 2)).argmax()]


def _tagged_stretches(window: Window, tags: np.ndarray, threshold: float) -> list[Stretch]:
    spoken = tags[window.spoken]
    begins = spoken[:, 1::2].sum(axis=1) > spoken[:, 2::2].sum(axis=1)
    stretches: list[Stretch] = []
    previous = -2
    for index in np.flatnonzero(1 - spoken[:, 0] > threshold).tolist():
        start, end = whole_words(window.text, window.starts[index], window.ends[index])
        # Labels stand between turns, so neighbouring tokens are always of one turn.
        continues = window.spoken[index] == previous + 1 and not begins[index]
        if stretches and (continues or start < stretches[-1][1]):
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]) if start < end else stretches[-1][1])
        elif start < end:
            stretches.append((start, end))
        else:
            continue
        previous = window.spoken[index]
    return stretches
