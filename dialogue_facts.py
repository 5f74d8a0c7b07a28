"""From what the model says in each window to a conversation's facts, each reported once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from .configuration_etcdre import EtcdreConfig
from .dialogue_entities import ListedEntities, WindowEntity
from .dialogue_pairs import stated
from .dialogue_scoring import ScoredScene, sigmoid
from .entity_groups import EntityGroups, Name
from .records import Record, Relation, Span
from .relation_scheme import ALIAS_RELATION

LOWEST_LOGIT = -5.0  # weaker claims are dropped at once, so that memory follows the facts and not the pairs
MOST_CHANCES = 8  # the window penalty is tuned on conversations of about this many windows, and stops growing there
MOST_EVIDENCE = 5
SURE_LINK = 1.0  # the logit from which a nickname need not resemble the name

Key = tuple[Name, str, Name]


class Claim(NamedTuple):
    subject: int
    relation: str
    object: int
    logit: float
    evidence: Span | None
    behind: float = 0.0  # by how much its window's likeliest rival leads it


class Reading(NamedTuple):
    """All that is kept of a scored window."""

    window: int
    entities: list[WindowEntity]
    mentions: list[list[Span]]
    claims: list[Claim]


class Fact(NamedTuple):
    subject: Name
    relation: str
    object: Name
    score: float
    evidence: list[Span]


def reading_of(scored: ScoredScene, config: EtcdreConfig) -> Reading:
    scene = scored.scene
    reported_as = {inverse: relation for relation, inverse in config.inverses.items() if inverse != relation}
    relations, claims = config.relations, []  # a configuration's attributes are slow to read
    evidence: dict[int, Span | None] = {}
    rows, columns = (scored.logits > LOWEST_LOGIT).nonzero()
    for row, column, logit in zip(rows.tolist(), columns.tolist(), scored.logits[rows, columns].tolist(), strict=True):
        (subject, object_), relation = scene.pairs[row], relations[column]
        if relation in reported_as:
            subject, relation, object_ = object_, reported_as[relation], subject
        if row not in evidence:
            evidence[row] = scored.evidence(row)
        claims.append(Claim(subject, relation, object_, logit, evidence[row]))
    mentions = [[scene.window.locate(*span) for span in entity.spans] for entity in scene.entities]
    return Reading(scored.job.index, scene.entities, mentions, with_rivals(claims))


def with_rivals(claims: list[Claim]) -> list[Claim]:
    """Rivals share a relation and one end. A model unsure whose fact it is tends to claim it for both people."""
    chances = sigmoid(np.array([claim.logit for claim in claims])).tolist()
    of_subject: defaultdict[tuple[int, str], float] = defaultdict(float)
    of_object: defaultdict[tuple[int, str], float] = defaultdict(float)
    for (subject, relation, object_, *_), chance in zip(claims, chances, strict=True):
        of_subject[subject, relation] = max(of_subject[subject, relation], chance)
        of_object[object_, relation] = max(of_object[object_, relation], chance)
    return [
        Claim(*claim[:5], max(of_subject[claim[:2]], of_object[claim.object, claim.relation]) - chance)
        for claim, chance in zip(claims, chances, strict=True)
    ]


class FactMerger:
    """Joins the names and the claims of windows. A whole conversation is merged at once, a stream window by window."""

    def __init__(self, config: EtcdreConfig, threshold: float | None, listed: ListedEntities | None = None) -> None:
        self.config = SimpleNamespace(**vars(config))  # read for each claim, which a configuration is too slow for
        self.threshold = config.fact_threshold if threshold is None else threshold
        self.groups = EntityGroups(config, None if listed is None else listed.entities)
        self.listed = listed

    def merge(self, readings: Sequence[Reading]) -> list[Fact]:
        """The facts of these windows that pass the threshold, in the order of their evidence."""
        names = [
            [self.groups.note(*seen, reading.window) for seen in zip(reading.entities, reading.mentions, strict=True)]
            for reading in readings
        ]
        self._join_names(readings, names)
        sightings: defaultdict[Key, list[Claim]] = defaultdict(list)
        for reading, own in zip(readings, names, strict=True):
            for claim in reading.claims:
                subject, object_ = own[claim.subject].head, own[claim.object].head
                if self.config.inverses.get(claim.relation) == claim.relation and object_.order < subject.order:
                    subject, object_ = object_, subject
                if claim.relation != ALIAS_RELATION and subject is not object_:
                    sightings[subject, claim.relation, object_].append(claim)
        for claims in sightings.values():
            claims.sort(key=self._strength, reverse=True)
        facts = [
            Fact(*key, score, self._evidence(key, claims))
            for key, claims in sightings.items()
            if (score := self._score(key, claims[0])) >= self.threshold
        ]
        return sorted(facts, key=lambda fact: [(span["turn"], span["start"]) for span in fact.evidence[:1]])

    def relation(self, fact: Fact, record: Record) -> Relation:
        subject, object_ = (self.groups.label(name) for name in (fact.subject, fact.object))
        return stated(record, subject, fact.relation, object_, fact.score, fact.evidence)

    def record(self, record: Record, readings: Iterable[Reading]) -> Record:
        """The record with its entities and facts."""
        facts = self.merge(sorted(readings, key=lambda reading: reading.window))
        if self.listed is not None:
            for text in self.listed.entities:  # also those that the talk never names
                self.groups.note(self.listed.entity(text, []))
        in_facts = {name for fact in facts for name in (fact.subject, fact.object)}
        entities = [
            self.groups.entity(name)
            for name in self.groups.names.values()
            if name is name.head
            and (self.listed or name in in_facts or name.is_speaker or name.type not in self.config.value_types)
        ]
        return {**record, "entities": entities, "relations": [self.relation(fact, record) for fact in facts]}

    def _join_names(self, readings: Sequence[Reading], names: list[list[Name]]) -> None:
        """Follow the model's links, strongest first, then join short names to full ones."""
        links = []
        related: Mapping[Name, list[Name]] = defaultdict(list)
        for reading, own in zip(readings, names, strict=True):
            for claim in reading.claims:
                if claim.relation == ALIAS_RELATION and sigmoid(claim.logit) >= self.config.link_threshold:
                    links.append((claim, own, own[claim.subject], own[claim.object]))
                elif claim.relation != ALIAS_RELATION and claim.logit > 0:
                    related[own[claim.subject]].append(own[claim.object])
                    related[own[claim.object]].append(own[claim.subject])
        distinct = dict.fromkeys(name for own in names for name in own)
        ambiguous = set(filter(self.groups.is_ambiguous, distinct))
        for claim, own, owner, alias in sorted(links, key=lambda link: -link[0].logit):
            if alias not in ambiguous:
                self.groups.link(owner, alias, is_sure=claim.logit > SURE_LINK)
            elif own[claim.object] is alias:
                own[claim.object] = owner  # which Tom is meant holds for that window alone
        for name in distinct:
            if name not in ambiguous:
                self.groups.merge_short_name(name, [other for member in name.group for other in related[member]])

    def _strength(self, claim: Claim) -> float:
        return claim.logit - self.config.rival_penalty * claim.behind

    def _score(self, key: Key, claim: Claim) -> float:
        """A claim counts for less, the more windows had the chance to make it by mistake."""
        chances = min(MOST_CHANCES, *(sum(len(name.windows) for name in end.group) for end in key[::2]))
        logit = self._strength(claim) - self.config.window_penalty * math.log(chances)
        return (1 + math.tanh((self.config.calibration_scale * logit + self.config.calibration_shift) / 2)) / 2

    def _evidence(self, key: Key, claims: list[Claim]) -> list[Span]:
        """That of the best claim, and of others that pass the threshold, one for each turn."""
        by_turn: dict[int, Span] = {}
        for claim in claims:
            if by_turn and (len(by_turn) == MOST_EVIDENCE or self._score(key, claim) < self.threshold):
                break
            if claim.evidence:
                by_turn.setdefault(claim.evidence["turn"], claim.evidence)
        return list(by_turn.values())
