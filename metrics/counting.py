"""Precision, recall and F1 from counts, by the conventions of DialogRE's scorer."""

from collections import Counter
from collections.abc import Collection, Sized
from typing import Any

from etcdre.dataset_scripts.dialogre import NO_RELATION


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def precision_recall_f1(*, correct: int, predicted: int, gold: int) -> dict[str, float]:
    """Precision is 1 when nothing was predicted, and recall is 0 when nothing was gold."""
    precision = correct / predicted if predicted else 1.0
    recall = correct / gold if gold else 0.0
    return {"precision": precision, "recall": recall, "f1": harmonic_mean(precision, recall)}


def scores_by_relation(*, correct: Counter[str], predicted: Counter[str], gold: Counter[str]) -> dict[str, Any]:
    """Micro scores, and under "per_relation" a row for each predicted or gold relation, commonest first."""
    table = {
        name: precision_recall_f1(correct=correct[name], predicted=predicted[name], gold=gold[name])
        | {"support": gold[name], "predicted": predicted[name]}
        for name in sorted(gold | predicted, key=lambda name: (-gold[name], name))
    }
    micro = precision_recall_f1(correct=correct.total(), predicted=predicted.total(), gold=gold.total())
    return {**micro, "per_relation": table}


def label_set(labels: Collection[str]) -> set[str]:
    """A pair's relations. "unanswerable" is the lack of one, and is never counted."""
    if isinstance(labels, str):
        raise ValueError(f"expected a list of relations, such as [{labels!r}], not the string {labels!r}")
    return set(labels) - {NO_RELATION}


def require_aligned(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise ValueError(f"there are {len(predictions)} predictions for {len(references)} references")
