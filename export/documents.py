"""The view of a record that every format shares: its entities as nodes, and its facts with their quotations."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from etcdre.records import Entity, Record, Relation, check_record

from .quotes import Quote, quotes_of

Records: TypeAlias = Record | Iterable[Record]
Value: TypeAlias = str | int | float | list[str]
Properties: TypeAlias = dict[str, Value]

# What the graph formats say of a node and of an edge, and the columns of the tabular ones.
NODE_PROPERTIES = {"name": str, "type": str, "aliases": list, "document": str, "document_number": int}
EDGE_PROPERTIES = {
    "relation": str, "score": float, "trigger": str, "turn": int, "time": float, "speaker": str, "quote": str,
}  # fmt: skip
COLUMNS = {
    "document": str, "subject": str, "relation": str, "object": str, **EDGE_PROPERTIES,
    "subject_type": str, "object_type": str, "subject_aliases": list, "object_aliases": list, "document_number": int,
}  # fmt: skip


class Fact(NamedTuple):
    relation: Relation
    quotes: list[Quote]

    def properties(self) -> Properties:
        """The known `EDGE_PROPERTIES`. The first evidence, which is the strongest, stands for all."""
        known = {**self.relation, **dict.fromkeys(("turn", "time", "speaker", "quote"))}
        if self.quotes:
            known |= {**self.quotes[0]._asdict(), "quote": self.quotes[0].text}
        return {key: kind(known[key]) for key, kind in EDGE_PROPERTIES.items() if known.get(key) not in (None, "")}


@dataclass
class Document:
    record: Record
    number: int  # the record's position in the output: ids may repeat

    @property
    def title(self) -> str:
        return self.record.get("id") or f"document {self.number}"

    @cached_property
    def entities(self) -> dict[str, Entity]:
        """The listed entities, and those that only a relation names."""
        entities = {entity["name"]: entity for entity in self.record.get("entities", [])}
        for relation in self.record.get("relations", []):
            for name in (relation["subject"], relation["object"]):
                entities.setdefault(name, {"name": name})
        return entities

    @cached_property
    def facts(self) -> list[Fact]:
        relations = self.record.get("relations", [])
        return [Fact(relation, quotes_of(self.record, relation.get("evidence", []))) for relation in relations]

    def key(self, *names: str) -> str:
        """An identifier for an entity or fact of this document: the same in every run, and in no other document."""
        return hashlib.sha256(json.dumps([self._digest, *names]).encode()).hexdigest()[:20]

    def node_properties(self, name: str) -> Properties:
        """The known `NODE_PROPERTIES` of an entity."""
        entity = self.entities[name]
        optional: Properties = {"type": entity.get("type", ""), "aliases": entity.get("aliases", [])}
        known = {key: value for key, value in optional.items() if value}
        return {"name": name, **known, "document": self.title, "document_number": self.number}

    def rows(self) -> Iterator[Properties]:
        """The known `COLUMNS` of each fact."""
        for fact in self.facts:
            row: Properties = {"document": self.title, "document_number": self.number, **fact.properties()}
            for role, name in (("subject", fact.relation["subject"]), ("object", fact.relation["object"])):
                node = self.node_properties(name)
                row |= {role: name, **{f"{role}_{key}": node[key] for key in ("type", "aliases") if key in node}}
            yield row

    @cached_property
    def _digest(self) -> str:
        turns = [(turn["speaker"], turn["text"]) for turn in self.record.get("turns", [])]
        content = [self.number, self.title, self.record.get("text"), turns]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def is_one_record(records: Records) -> bool:
    return isinstance(records, Mapping | str)


def checked_records(records: Records) -> Iterator[Record]:
    for raw in [records] if is_one_record(records) else records:
        record = check_record(raw)
        if "id" in record:  # it may come from a file name that is not valid Unicode
            record["id"] = record["id"].encode(errors="backslashreplace").decode()
        yield record


def documents(records: Records) -> Iterator[Document]:
    return (Document(record, number) for number, record in enumerate(checked_records(records), 1))
