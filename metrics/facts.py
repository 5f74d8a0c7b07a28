"""Facts: the F1 of what a model finds in raw turns, against exhaustively labelled conversations.

Names are compared without case. An entity that holds a speaker's label is that speaker, and other names fold by the
gold aliases. A fact and its inverse count once. Alias links are no facts: speakers' links are scored apart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from etcdre.metrics.counting import precision_recall_f1, require_aligned, scores_by_relation
from etcdre.metrics.identities import Identities
from etcdre.records import Record
from etcdre.relation_scheme import ALIAS_RELATION, DIALOGRE_INVERSES, both_ways

CALIBRATION_BINS = 10


class Fact(NamedTuple):
    """A relation in one fixed direction, between folded names."""

    relation: str
    subject: str
    object: str


def fact_scores(
    predicted: Sequence[Record], gold: Sequence[Record], inverses: Mapping[str, str] = DIALOGRE_INVERSES
) -> dict[str, Any]:
    """Score each predicted record against the gold record in the same place.

    Returns "precision", "recall" and "f1" of facts; "link_precision", "link_recall" and "link_f1" of speaker-name
    links; the "calibration_error" of the facts' scores; and the table "per_relation".
    """
    require_aligned(predicted, gold)
    facts: dict[str, Counter[str]] = {"correct": Counter(), "predicted": Counter(), "gold": Counter()}
    links = Counter({"correct": 0, "predicted": 0, "gold": 0})
    judged: list[tuple[float, bool]] = []
    for answer, truth in zip(predicted, gold, strict=True):
        found, expected = _best_scores(answer, truth, inverses), _best_scores(truth, truth, inverses)
        facts["correct"].update(fact.relation for fact in found if fact in expected)
        facts["predicted"].update(fact.relation for fact in found)
        facts["gold"].update(fact.relation for fact in expected)
        judged += [(score, fact in expected) for fact, score in found.items()]

        identities = Identities(truth)
        made, true = identities.speaker_links(answer), identities.speaker_links(truth)
        links.update(correct=len(made & true), predicted=len(made), gold=len(true))

    scores = scores_by_relation(**facts)
    table = scores.pop("per_relation")
    scores |= {f"link_{name}": value for name, value in precision_recall_f1(**links).items()}
    return {**scores, "calibration_error": calibration_error(judged), "per_relation": table}


def judge_facts(predicted: Record, gold: Record, inverses: Mapping[str, str] = DIALOGRE_INVERSES) -> list[bool]:
    """Whether each predicted relation is true. Two that fold into one gold fact both are; `fold_facts` shows which."""
    expected = set(fold_facts(gold, gold, inverses))
    return [
        fact in expected or (fact.relation == ALIAS_RELATION and fact.subject == fact.object)
        for fact in fold_facts(predicted, gold, inverses)
    ]


def fold_facts(record: Record, gold: Record, inverses: Mapping[str, str] = DIALOGRE_INVERSES) -> list[Fact]:
    """Each of the record's relations in the form in which it is compared: equal forms are one fact."""
    identity, inverse_of = Identities(gold).of(record), both_ways(inverses)
    folded = []
    for relation in record.get("relations", []):
        fact = Fact(relation["relation"], identity(relation["subject"]), identity(relation["object"]))
        if fact.relation in inverse_of:
            twin = Fact(inverse_of[fact.relation], fact.object, fact.subject)
            fact = min(fact, twin, key=lambda form: (form.relation not in inverses, form))
        folded.append(fact)
    return folded


def calibration_error(judged: Iterable[tuple[float, bool]]) -> float:
    """Expected calibration error of (score, is it true): how far mean score lies from precision, in ten equal bins."""
    gaps: defaultdict[int, list[float]] = defaultdict(list)
    for score, correct in judged:
        gaps[min(int(score * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append(score - correct)
    return sum(abs(sum(in_bin)) for in_bin in gaps.values()) / max(sum(map(len, gaps.values())), 1)


def _best_scores(record: Record, gold: Record, inverses: Mapping[str, str]) -> dict[Fact, float]:
    """The record's distinct facts, each with its highest score. A fact without a score is stated as certain."""
    best: dict[Fact, float] = {}
    for fact, relation in zip(fold_facts(record, gold, inverses), record.get("relations", []), strict=True):
        if fact.relation != ALIAS_RELATION:
            best[fact] = max(best.get(fact, 0.0), relation.get("score", 1.0))
    return best
