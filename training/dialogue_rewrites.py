"""Labelled conversations rewritten with the same facts: other names, named speakers, speech without punctuation."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from etcdre.name_search import find_names
from etcdre.records import Entity, Record, Relation, span_source
from etcdre.relation_scheme import ALIAS_RELATION, PERSON
from etcdre.speakers import Cast, fold, is_personal_name, is_short_for, name_words

FORM_OF_ADDRESS = "STRING"  # DialogRE's type for "Mum" and "sweetie"
_PUNCTUATION = re.compile(r"[.,!?;:\"“”…—]+(?!\w)|(?<!\w)[\"“”]")


def renamed(record: Record, names: Mapping[str, str], rewrite: Callable[[str], str] = str) -> Record:
    """The record with its entities and speakers renamed, and its texts and triggers rewritten. Offsets are dropped."""

    def ends(item: Any) -> Any:
        return {role: names.get(item[role], item[role]) for role in ("subject", "object")}

    result: Any = {
        **record,
        "turns": [
            {"speaker": names.get(turn["speaker"], turn["speaker"]), "text": rewrite(turn["text"])}
            for turn in record["turns"]
        ],
        "relations": [
            {**ends(relation), "relation": relation["relation"], "trigger": rewrite(relation.get("trigger", ""))}
            for relation in record.get("relations", [])
        ],
    }
    entities: dict[str, Entity] = {}
    for entity in record.get("entities", []):
        name = names.get(entity["name"], entity["name"])
        entities.setdefault(name, {"name": name, "type": entity.get("type", "")})
    result["entities"] = list(entities.values())
    if "pairs" in record:
        result["pairs"] = [ends(pair) for pair in record["pairs"]]
    return result


def has_offsets(record: Record) -> bool:
    """Whether rewriting would lose what tells this record's entities apart."""
    return any(entity.get("mentions") or entity.get("aliases") for entity in record.get("entities", []))


def speakers_of(record: Record) -> Cast:
    cast = Cast()
    for turn in record["turns"]:
        cast.add(turn["speaker"])
    return cast


def with_named_speakers(record: Record, person_type: str | None, spare_names: Iterable[str] = ()) -> Record:
    """Numbered speakers under the names that the talk gives them, as in users' files; the rest take spare names."""
    types = {entity["name"]: entity.get("type") for entity in record.get("entities", [])}
    aliases: defaultdict[str, list[str]] = defaultdict(list)
    for relation in record.get("relations", []):
        if relation["relation"] == ALIAS_RELATION and types.get(relation["object"]) == person_type:
            aliases[relation["subject"]].append(relation["object"])
    spoken = {word for name in types for word in name_words(name)}
    spare = (name for name in spare_names if spoken.isdisjoint(name_words(name)))
    names: dict[str, str] = {}
    for speaker in speakers_of(record).speakers:
        name = max(aliases[speaker], key=lambda alias: (len(alias.split()), len(alias)), default=None) or next(
            spare, ""
        )
        if not is_personal_name(speaker) and is_personal_name(name) and name not in names.values():
            names |= dict.fromkeys((speaker, *(a for a in aliases[speaker] if is_short_for(a, name))), name)
    result = renamed(record, names)
    result["relations"] = [fact for fact in result["relations"] if fact["subject"] != fact["object"]]
    return result


def with_alias_links(record: Record) -> Record:
    """Corrected output as the training data has it: an entity for each name, joined by links, and no offsets.

    An entity whose names alone would not find its mentions, such as one of two Toms, stays as it is.
    """
    if "pairs" in record:
        return record
    cast, listed = speakers_of(record), record.get("entities", [])
    spoken = [{fold(span_source(record, m)[m["start"] : m["end"]]) for m in e.get("mentions", [])} for e in listed]
    users = Counter(text for texts in spoken for text in texts)
    entities: dict[str, Entity] = {}
    aliases: list[Entity] = []
    heads: dict[str, str] = {}
    links: list[Relation] = []
    for entity, texts in zip(listed, spoken, strict=True):
        names, kind = [entity["name"], *entity.get("aliases", [])], entity.get("type", "")
        head = next(filter(None, map(cast.labelled, names)), entity["name"])
        if any(users[text] > 1 or (text not in map(fold, names) and cast.called(text) != head) for text in texts):
            entities[entity["name"]] = entity
            continue
        heads[entity["name"]], entities[head] = head, {"name": head, "type": kind}
        for name in names:
            if name != head and cast.called(name) != head:
                is_name = is_personal_name(name) and (entity["name"].islower() or not name.islower())
                aliases.append({"name": name, "type": kind if is_name or kind != PERSON else FORM_OF_ADDRESS})
                links.append({"subject": head, "relation": ALIAS_RELATION, "object": name})
    for alias in aliases:
        entities.setdefault(alias["name"], alias)
    return {**record, "entities": list(entities.values()), "relations": renamed(record, heads)["relations"] + links}


def as_recognised_speech(record: Record) -> Record:
    """In lower case and without punctuation, as speech recognition and hurried typing give it."""

    def plain(text: str) -> str:
        return " ".join(_PUNCTUATION.sub(" ", text.lower()).split())

    speakers = set(speakers_of(record).speakers)
    names = {e["name"]: plain(e["name"]) or e["name"] for e in record.get("entities", []) if e["name"] not in speakers}
    return renamed(record, names, plain)


class NamePool:
    """The names of a corpus by type and shape, to put in place of a conversation's own."""

    def __init__(self, records: Iterable[Record], types: Iterable[str], person_type: str | None) -> None:
        self.types, self.person_type = {*types, person_type} - {None}, person_type
        pools: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
        for record in records:
            for entity in self._replaceable(record):
                name = entity["name"]
                if name.istitle() and name.replace(" ", "").isalpha() and len(name) > 2 and self._is_plain(entity):
                    pools[entity["type"], " " in name].add(name)
        self.pools = {kind: sorted(names) for kind, names in pools.items()}

    def people(self, rng: random.Random, count: int) -> list[str]:
        pool = self.pools.get((self.person_type or "", False), [])
        return rng.sample(pool, min(count, len(pool)))

    def recast(self, record: Record, rng: random.Random, share: float = 1.0) -> Record:
        """Replace about `share` of the names. A person's go word by word, so "Tom" still fits "Tom Lee"."""
        entities = [entity for entity in self._replaceable(record) if self._is_plain(entity)]
        taken = {word for entity in record.get("entities", []) for word in name_words(entity["name"])}
        kept = self._nicknamed(record)
        swaps: dict[str, str] = {}
        for entity in entities:
            name = entity["name"]
            is_person = entity["type"] == self.person_type
            for position, part in enumerate(name.split() if is_person else [name]):
                pool = self.pools.get((entity["type"], bool(position) if is_person else " " in name))
                if pool and fold(part) not in swaps and kept.isdisjoint(name_words(part)):
                    new = rng.choice(pool).split()[-1] if is_person else rng.choice(pool)
                    is_swapped = rng.random() < share and part.replace(" ", "").isalpha() and len(part) > 2
                    swaps[fold(part)] = new if is_swapped and taken.isdisjoint(name_words(new)) else ""
                    taken.update(name_words(new))
        spellings = {part: swaps.get(fold(part)) for e in entities for part in (e["name"], *e["name"].split())}
        swaps = {part: new for part, new in spellings.items() if new}

        def rewrite(text: str) -> str:
            places = {span: part for part, spans in find_names(text, swaps).items() for span in spans}
            for (start, end), part in sorted(places.items(), reverse=True):
                text = text[:start] + (swaps[part].lower() if text[start].islower() else swaps[part]) + text[end:]
            return text

        speakers = set(speakers_of(record).speakers)
        names = {e["name"]: e["name"] for e in record.get("entities", []) if e["name"] not in speakers}
        return renamed(record, {name: rewrite(name) for name in names}, rewrite)

    def _replaceable(self, record: Record) -> list[Entity]:
        speakers = speakers_of(record)
        entities = record.get("entities", [])
        return [e for e in entities if e.get("type") in self.types and speakers.labelled(e["name"]) is None]

    def _is_plain(self, entity: Entity) -> bool:
        """Whether a person's name has no word such as "Mrs" or "Uncle", which says something of them."""
        words = entity["name"].lower().replace(".", "").split()
        titled = words[0] in ("mr", "mrs", "ms", "miss", "dr", "sir", "nana", "gran", "granny", "little", "big", "the")
        return entity["type"] != self.person_type or (is_personal_name(words[0]) and not titled)

    @staticmethod
    def _nicknamed(record: Record) -> set[str]:
        """The words of names such as "Teo" and "Teodor", whose likeness a replacement would break."""
        words = {word for entity in record.get("entities", []) for word in name_words(entity["name"])}
        return {a for a in words for b in words if a != b and len(a) > 2 and a[:3] == b[:3]}
