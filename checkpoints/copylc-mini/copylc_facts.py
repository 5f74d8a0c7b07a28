"""From the token positions that CopyLC finds in each window to one record's entities and relations."""

import logging
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .copylc_steps import Triple
from .copylc_windows import NameFinder, Offsets, TokenSpan, Window, closest
from .records import Entity, Record, Relation, Span

logger = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """An ordered pair of the user's names, at their nearest mentions in a window."""

    subject: str
    object: str
    subject_span: TokenSpan
    object_span: TokenSpan


class Facts:
    """Collects one document's triples. Each is kept once, with the score and the evidence of its surest reading."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.finder = NameFinder({**record, "relations": []}) if record.keys() & {"entities", "pairs"} else None
        self.asked = {(pair["subject"], pair["object"]) for pair in record["pairs"]} if "pairs" in record else None
        self.met: set[tuple[str, str]] = set()
        self.mentions: dict[str, set[Offsets]] = {}
        self.relations: dict[tuple[str, str, str], Relation] = {}

    def candidates(self, window: Window) -> Iterator[Candidate]:
        """The pairs to ask about in a window: the record's `pairs`, or else every two of its `entities`."""
        mentions = self._given_mentions(window)
        for subject, object_ in product(mentions, repeat=2):
            if self._wanted(subject, object_):
                self.met.add((subject, object_))
                yield Candidate(subject, object_, *closest(mentions[subject], mentions[object_]))

    def add_decoded(self, window: Window, triples: list[tuple[Triple, str, float]]) -> None:
        """Take freely decoded triples. Where the record gives names, take only those that join two of them."""
        owners: dict[TokenSpan, str] = {}
        if self.finder is not None:
            self.met |= {(pair.subject, pair.object) for pair in self.candidates(window)}
            owners = {span: name for name, spans in self._given_mentions(window).items() for span in spans}
        for triple, relation, score in triples:
            spans = (triple.subject_start, triple.subject_end), (triple.object_start, triple.object_end)
            if self.finder is None:
                subject, object_ = (self.record["text"][slice(*window.characters(span))] for span in spans)
                self.add(window, Candidate(subject, object_, *spans), relation, score)
            elif owners.keys() >= set(spans) and self._wanted(owners[spans[0]], owners[spans[1]]):
                self.add(window, Candidate(owners[spans[0]], owners[spans[1]], *spans), relation, score)

    def add(self, window: Window, pair: Candidate, relation: str, score: float) -> None:
        subject, object_ = window.characters(pair.subject_span), window.characters(pair.object_span)
        self.mentions.setdefault(pair.subject, set()).add(subject)
        self.mentions.setdefault(pair.object, set()).add(object_)
        key = pair.subject, relation, pair.object
        if key not in self.relations or score > self.relations[key]["score"]:
            self.relations[key] = {
                "subject": pair.subject,
                "relation": relation,
                "object": pair.object,
                "score": score,
                "evidence": [_span(subject), _span(object_)],
            }

    def result(self) -> Record:
        """The record with its entities and relations, both in the order of the text."""
        self._warn_of_unread()
        in_order = sorted(self.mentions.items(), key=lambda item: min(item[1]))
        found: dict[str, Entity] = {
            name: {"name": name, "mentions": [_span(offsets) for offsets in sorted(places)]}
            for name, places in in_order
        }
        given = self.record.get("entities") or [{"name": name} for name in (self.finder.names if self.finder else [])]
        entities = [entity if entity.get("mentions") else entity | found.get(entity["name"], {}) for entity in given]
        relations = sorted(
            self.relations.values(), key=lambda r: ([s["start"] for s in r["evidence"]], -r["score"], r["relation"])
        )
        return {**self.record, "entities": entities if self.finder else list(found.values()), "relations": relations}

    def _wanted(self, subject: str, object_: str) -> bool:
        return subject != object_ if self.asked is None else (subject, object_) in self.asked

    def _given_mentions(self, window: Window) -> dict[str, list[TokenSpan]]:
        mentions = self.finder.mentions(window) if self.finder else {}
        for name, spans in mentions.items():
            self.mentions.setdefault(name, set()).update(map(window.characters, spans))
        return mentions

    def _warn_of_unread(self) -> None:
        where = f"record {self.record['id']}: " if "id" in self.record else ""
        if missing := [name for name in (self.finder.names if self.finder else []) if name not in self.mentions]:
            message = "%s%d given name(s), such as %r, are not whole words of the text, and get no relation"
            logger.warning(message, where, len(missing), missing[0])
        if apart := [pair for pair in (self.asked or set()) - self.met if self.mentions.keys() >= set(pair)]:
            message = "%s%d given pair(s), such as %r and %r, never share a window, and get no relation"
            logger.warning(message, where, len(apart), *min(apart))


def _span(offsets: Offsets) -> Span:
    return {"start": offsets[0], "end": offsets[1]}
