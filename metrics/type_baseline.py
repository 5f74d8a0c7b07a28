"""The ranking that reads no text, which every Hit@K figure should be shown beside."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from etcdre.records import Record


def rank_by_types(train: Iterable[Record], records: Iterable[Record]) -> list[list[str]]:
    """For each of the records' `pairs`, the training relations by how often they join its two entity types.

    Relations that never join those types follow, commonest first.
    """
    overall: Counter[str] = Counter()
    by_types: defaultdict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for record in train:
        types = _entity_types(record)
        for fact in record.get("relations", []):
            overall[fact["relation"]] += 1
            by_types[types.get(fact["subject"]), types.get(fact["object"])][fact["relation"]] += 1

    rankings = []
    for record in records:
        types = _entity_types(record)
        for pair in record["pairs"]:
            counts = by_types[types.get(pair["subject"]), types.get(pair["object"])]
            rankings.append(sorted(overall, key=lambda name: (-counts[name], -overall[name], name)))
    return rankings


def _entity_types(record: Record) -> dict[str, str | None]:
    return {entity["name"]: entity.get("type") for entity in record.get("entities", [])}
