"""Exact-match F1 of triples, with the CopyLC paper's partial scores and the usual breakdowns."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any

import datasets
import evaluate

from etcdre.metrics.counting import precision_recall_f1, require_aligned

Triple = tuple[str, str, str]
Sentence = tuple[set[Triple], set[Triple]]  # predicted and gold

FIELDS = ("subject", "relation", "object")
OVERLAP_TYPES = ("normal", "single_entity_overlap", "entity_pair_overlap")
COUNTS = ("0", "1", "2", "3", "4", "5+")


def triple_f1(predictions: Sequence[Collection[Any]], references: Sequence[Collection[Any]]) -> dict[str, Any]:
    """Micro "precision", "recall" and "f1", where a triple is right only if both whole names and the relation are.

    The same three with the prefixes "relation_" and "entity_pair_" compare only that part of each triple.
    "by_overlap" and "by_triple_count" hold the exact scores of the sentences whose gold triples are of each kind.

    Args:
        predictions: per sentence, its triples as {"subject", "relation", "object"} or [subject, relation, object].
        references: per sentence, the gold triples. A repeated triple counts once on either side.

    >>> gold = [("Oslo", "country", "Norway"), ("Norway", "capital", "Oslo")]
    >>> triple_f1([gold[:1]], [gold])["recall"]
    0.5
    """
    require_aligned(predictions, references)
    sentences = [(set(as_triples(p)), set(as_triples(g))) for p, g in zip(predictions, references, strict=True)]
    relations = _scores(sentences, lambda triple: triple[1])
    pairs = _scores(sentences, lambda triple: (triple[0], triple[2]))
    return {
        **_scores(sentences),
        **{f"relation_{name}": score for name, score in relations.items()},
        **{f"entity_pair_{name}": score for name, score in pairs.items()},
        "by_overlap": _table(sentences, OVERLAP_TYPES, overlap_types),
        "by_triple_count": _table(sentences, COUNTS, lambda gold: [COUNTS[min(len(gold), len(COUNTS) - 1)]]),
    }


def overlap_types(triples: Collection[Triple]) -> set[str]:
    """Whether two triples share both entities (in either order) or just one. A sentence may be of both kinds."""
    normal, single, pair = OVERLAP_TYPES
    entities = [{subject, object_} for subject, _, object_ in triples]
    kinds = {pair if one == other else single for one, other in combinations(entities, 2) if one & other}
    return kinds or ({normal} if triples else set())


def as_triples(items: Collection[Any]) -> list[Triple]:
    """One sentence's triples as tuples, from mappings or sequences."""
    triples = []
    for item in items:
        parts = [item.get(field) for field in FIELDS] if isinstance(item, Mapping) else item
        if (
            not isinstance(parts, list | tuple)
            or len(parts) != len(FIELDS)
            or not all(isinstance(p, str) for p in parts)
        ):
            raise ValueError(f"each sentence needs a list of (subject, relation, object) strings, and one has {item!r}")
        triples.append((parts[0], parts[1], parts[2]))
    return triples


def _scores(sentences: list[Sentence], part: Callable[[Triple], Hashable] = tuple) -> dict[str, float]:
    parts = [(set(map(part, predicted)), set(map(part, gold))) for predicted, gold in sentences]
    return precision_recall_f1(
        correct=sum(len(predicted & gold) for predicted, gold in parts),
        predicted=sum(len(predicted) for predicted, _ in parts),
        gold=sum(len(gold) for _, gold in parts),
    )


def _table(
    sentences: list[Sentence], names: Sequence[str], kinds: Callable[[set[Triple]], Collection[str]]
) -> dict[str, dict[str, float]]:
    groups: dict[str, list[Sentence]] = {name: [] for name in names}
    for sentence in sentences:
        for name in kinds(sentence[1]):
            groups[name].append(sentence)
    return {name: _scores(group) | {"sentences": len(group)} for name, group in groups.items() if group}


class TripleF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        triples = datasets.List(datasets.List(datasets.Value("string")))
        return evaluate.MetricInfo(
            description="Exact-match F1 of triples, also by relation, entity pair, overlap type and number of triples.",
            citation="",
            inputs_description=triple_f1.__doc__,
            features=datasets.Features({"predictions": triples, "references": triples}),
        )

    # evaluate stores its inputs in one Arrow type, so both ways of writing a triple become lists first.

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Add one sentence's predicted and gold triples."""
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)], references=[inputs.get("references", reference)]
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **inputs: Any) -> None:
        """Add several sentences' predicted and gold triples."""
        predicted, gold = ([list(map(list, as_triples(items))) for items in side] for side in (predictions, references))
        super().add_batch(predictions=predicted, references=gold, **inputs)

    def _compute(self, predictions: list[list[list[str]]], references: list[list[list[str]]]) -> dict[str, Any]:
        return triple_f1(predictions, references)
