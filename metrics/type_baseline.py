"""The ranking that reads no text, which every Hit@K figure should be shown beside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from etcdre.records import Record


def rank_by_types(counts: Mapping[tuple[str, str, str], int], records: Iterable[Record]) -> list[list[str]]:
    """For each of the records' `pairs`, the training relations by how often they join its two entity types.

    `counts` gives the training instances of each (subject type, relation, object type); no type is "".
    Relations that never join those types follow, commonest first.
    """
    overall: Counter[str] = Counter()
    by_types: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (subject_type, relation, object_type), count in counts.items():
        overall[relation] += count
        by_types[subject_type, object_type][relation] += count

    rankings = []
    for record in records:
        types = {entity["name"]: entity.get("type", "") for entity in record.get("entities", [])}
        for pair in record["pairs"]:
            own = by_types[types.get(pair["subject"], ""), types.get(pair["object"], "")]
            rankings.append(sorted(overall, key=lambda name: (-own[name], -overall[name], name)))
    return rankings
