"""ETC-DRE's scores: F1, F1c and Hit@K on labelled pairs, and Facts on exhaustively labelled conversations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.dialogue_pairs import decide
from etcdre.metrics.f1c.f1c import conversational_f1
from etcdre.metrics.facts import fact_scores
from etcdre.metrics.hit_at_k.hit_at_k import hit_at_k
from etcdre.metrics.relation_f1.relation_f1 import relation_f1
from etcdre.records import InputError, Record, Relation
from etcdre.relation_scheme import ALIAS_RELATION, with_inverses
from etcdre.training.dialogue_rewrites import with_named_speakers

LONG_TAILS = (100, 200)  # training instances, as in the paper


def evaluate(pipeline: Any, records: Sequence[Record]) -> dict[str, Any]:
    """Without `pairs`, F1, F1c and Hit@K are taken on the pairs that have a relation."""
    config = pipeline.model.config
    records = [pipeline.as_record(record) for record in records]
    asked = [record for record in (with_pairs(record, config) for record in records) if record["pairs"]]
    if not asked:
        raise InputError('nothing to score against: no record has "relations" or "pairs"')
    by_turn = list(pipeline.logits_by_turn([unlabelled(record) for record in asked]))
    logits = np.concatenate([turns[:, -1] for turns in by_turn])
    references = gold_labels(asked)
    report = relation_f1(label_lists(decide(logits, config), config), references)
    report["f1c"] = conversational_f1(
        [label_lists(pair, config) for turns in by_turn for pair in decide(turns, config)], f1c_references(asked)
    )["f1c"]
    report["hit_at_k"] = _hit_table(logits, references, asked, config)
    exhaustive = [record for record in records if "pairs" not in record]
    if exhaustive and config.use_mention_tagger:
        facts = facts_report(pipeline, exhaustive)
        report["facts_per_relation"] = facts.pop("per_relation")
        report |= {name if name.startswith(("link", "calib")) else f"facts_{name}": v for name, v in facts.items()}
        named = [with_named_speakers(record, config.speaker_type) for record in exhaustive]
        if any(a["turns"] != b["turns"] for a, b in zip(named, exhaustive, strict=True)):
            facts = facts_report(pipeline, named)
            report |= {f"named_facts_{name}": facts[name] for name in ("precision", "recall", "f1")}
    return report


def facts_report(pipeline: Any, records: Sequence[Record]) -> dict[str, Any]:
    found = pipeline([{"turns": record["turns"]} for record in records])
    return fact_scores(found, records, pipeline.model.config.inverses)


def pair_logits(pipeline: Any, records: Sequence[Record]) -> np.ndarray:
    """`(pairs, relations)` for all the records' pairs, in order."""
    scores = [scores for _, scores in pipeline.read([unlabelled(record) for record in records])]
    return np.concatenate([own.in_record_order(own.logits) for own in scores])


def with_pairs(record: Record, config: EtcdreConfig) -> Record:
    if "pairs" in record:
        return record
    relations = with_inverses(record.get("relations", []), config.inverses)
    relations = [fact for fact in relations if fact["relation"] != ALIAS_RELATION or ALIAS_RELATION in config.relations]
    pairs = dict.fromkeys((fact["subject"], fact["object"]) for fact in relations)
    return {**record, "relations": relations, "pairs": [{"subject": s, "object": o} for s, o in pairs]}


def unlabelled(record: Record) -> Record:
    return {**record, "relations": []}


def gold_relations(record: Record) -> list[list[Relation]]:
    """The relations of each of the record's pairs."""
    by_pair = defaultdict(list)
    for relation in record.get("relations", []):
        by_pair[relation["subject"], relation["object"]].append(relation)
    return [by_pair[pair["subject"], pair["object"]] for pair in record["pairs"]]


def gold_labels(records: Sequence[Record]) -> list[list[str]]:
    return [[fact["relation"] for fact in facts] for record in records for facts in gold_relations(record)]


def label_lists(chosen: np.ndarray, config: EtcdreConfig) -> list[list[str]]:
    """The names of the true columns of each row."""
    labels: list[list[str]] = [[] for _ in range(len(chosen))]
    for row, column in zip(*(index.tolist() for index in chosen.nonzero()), strict=True):
        labels[row].append(config.relations[column])
    return labels


def f1c_references(records: Sequence[Record]) -> list[dict[str, Any]]:
    references = []
    for record in records:
        turns = [f"{turn['speaker']}: {turn['text']}" for turn in record["turns"]]
        for pair, facts in zip(record["pairs"], gold_relations(record), strict=True):
            relations, triggers = [fact["relation"] for fact in facts], [fact.get("trigger", "") for fact in facts]
            references.append({"turns": turns, **pair, "relations": relations, "triggers": triggers})
    return references


def _hit_table(
    logits: np.ndarray, references: list[list[str]], records: Sequence[Record], config: EtcdreConfig
) -> dict[str, dict[str, float]]:
    """Hit@K beside a baseline that reads no text: it ranks relations by their frequency between the pair's types."""
    train_counts: Counter[str] = Counter()
    frequencies = np.zeros((config.type_count, config.type_count, len(config.relations)))
    for (subject, relation, object_), count in zip(config.constraints, config.constraint_counts, strict=True):
        train_counts[relation] += count
        frequencies[config.type_id(subject), config.type_id(object_), config.relations.index(relation)] = count
    baseline = []
    for record in records:
        types = {entity["name"]: entity.get("type") for entity in record.get("entities", [])}
        ends = ([types.get(name, config.speaker_type) for name in (p["subject"], p["object"])] for p in record["pairs"])
        baseline += [frequencies[config.type_id(subject), config.type_id(object_)] for subject, object_ in ends]
    table = {}
    for below in (None, *LONG_TAILS):
        for suffix, scores in (("", logits), (", types only", np.array(baseline))):
            rankings = np.array(config.relations)[np.argsort(-scores, axis=1, kind="stable")].tolist()
            name = "all relations" if below is None else f"under {below}"
            table[name + suffix] = hit_at_k(rankings, references, train_counts=train_counts, below=below)
    return table
