"""ETC-DRE's scores: F1, F1c and Hit@K on labelled pairs, and Facts on exhaustively labelled conversations."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.dialogue_pairs import decide
from etcdre.metrics.f1c.f1c import conversational_f1
from etcdre.metrics.facts import fact_scores
from etcdre.metrics.hit_at_k.hit_at_k import hit_at_k
from etcdre.metrics.references import pair_references
from etcdre.metrics.relation_f1.relation_f1 import relation_f1
from etcdre.metrics.type_baseline import rank_by_types
from etcdre.records import InputError, Record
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
    predictions = [label_lists(pair, config) for turns in by_turn for pair in decide(turns, config)]
    report["f1c"] = conversational_f1(predictions, [one for record in asked for one in pair_references(record)])["f1c"]
    report["hit_at_k"] = _hit_table(logits, references, asked, config)
    exhaustive = [record for record in records if "pairs" not in record]
    if exhaustive and config.use_mention_tagger:
        facts = facts_report(pipeline, exhaustive)
        report["facts_per_relation"] = facts.pop("per_relation")
        if ALIAS_RELATION not in config.relations:
            facts = {name: score for name, score in facts.items() if not name.startswith("link")}
        report |= {name if name.startswith(("link", "calib")) else f"facts_{name}": v for name, v in facts.items()}
        named = [with_named_speakers(record, config.speaker_type) for record in exhaustive]
        if any(a["turns"] != b["turns"] for a, b in zip(named, exhaustive, strict=True)):
            facts = facts_report(pipeline, named)
            report |= {f"named_facts_{name}": facts[name] for name in ("precision", "recall", "f1")}
    return report


def facts_report(pipeline: Any, records: Sequence[Record]) -> dict[str, Any]:
    found = pipeline([{"turns": record["turns"]} for record in records])
    return fact_scores(found, records, pipeline.model.config.inverses)


def pairs_f1(pipeline: Any, records: Sequence[Record]) -> float:
    """The F1 of records with `pairs`, which takes one reading of each and not one for each turn."""
    config = pipeline.model.config
    predictions = label_lists(decide(pair_logits(pipeline, records), config), config)
    return float(relation_f1(predictions, gold_labels(records))["f1"])


def pair_logits(pipeline: Any, records: Sequence[Record]) -> np.ndarray:
    """`(pairs, relations)` for all the records' pairs, in order."""
    scores = [scores for _, scores in pipeline.read([unlabelled(record) for record in records])]
    return np.concatenate([own.in_record_order(own.logits) for own in scores])


def with_pairs(record: Record, config: EtcdreConfig) -> Record:
    if "pairs" in record:
        return record
    relations = with_inverses(record.get("relations", []), config.inverses)
    pairs = dict.fromkeys((fact["subject"], fact["object"]) for fact in relations)
    return {**record, "relations": relations, "pairs": [{"subject": s, "object": o} for s, o in pairs]}


def unlabelled(record: Record) -> Record:
    return {**record, "relations": []}


def gold_labels(records: Sequence[Record]) -> list[list[str]]:
    return [reference["relations"] for record in records for reference in pair_references(record)]


def label_lists(chosen: np.ndarray, config: EtcdreConfig) -> list[list[str]]:
    """The names of the true columns of each row."""
    labels: list[list[str]] = [[] for _ in range(len(chosen))]
    for row, column in zip(*(index.tolist() for index in chosen.nonzero()), strict=True):
        labels[row].append(config.relations[column])
    return labels


def _hit_table(
    logits: np.ndarray, references: list[list[str]], records: Sequence[Record], config: EtcdreConfig
) -> dict[str, dict[str, float]]:
    """Hit@K beside a baseline that reads no text: it ranks relations by their frequency between the pair's types."""
    counts = {(s, r, o): count for (s, r, o), count in zip(config.constraints, config.constraint_counts, strict=True)}
    train_counts: Counter[str] = Counter()
    for (_, relation, _), count in counts.items():
        train_counts[relation] += count
    rankings = {
        "": np.array(config.relations)[np.argsort(-logits, axis=1, kind="stable")].tolist(),
        ", types only": rank_by_types(counts, records),
    }
    return {
        ("all relations" if below is None else f"under {below}") + suffix: hit_at_k(
            ranking, references, train_counts=train_counts, below=below
        )
        for below in (None, *LONG_TAILS)
        for suffix, ranking in rankings.items()
    }
