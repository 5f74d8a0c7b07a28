"""DialogRE's standard F1, over (pair, relation)."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Any

import datasets
import evaluate

from etcdre.metrics.counting import label_set, require_aligned, scores_by_relation


def relation_f1(predictions: Sequence[Collection[str]], references: Sequence[Collection[str]]) -> dict[str, Any]:
    """Micro "precision", "recall" and "f1", the "macro_f1" of all predicted or gold relations, and "per_relation".

    Args:
        predictions: per pair, the predicted relations.
        references: per pair, the gold relations.

    >>> relation_f1([["per:friends"], ["per:boss"]], [["per:friends"], []])["precision"]
    0.5
    """
    require_aligned(predictions, references)
    answers, golds = [label_set(labels) for labels in predictions], [label_set(labels) for labels in references]
    scores = scores_by_relation(
        correct=Counter(name for answer, gold in zip(answers, golds, strict=True) for name in answer & gold),
        predicted=Counter(name for answer in answers for name in answer),
        gold=Counter(name for gold in golds for name in gold),
    )
    table = scores.pop("per_relation")
    return {**scores, "macro_f1": fmean([row["f1"] for row in table.values()] or [0.0]), "per_relation": table}


class RelationF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        labels = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Micro and macro F1 of multi-label relation classification, as DialogRE scores it.",
            citation="",
            inputs_description=relation_f1.__doc__,
            features=datasets.Features({"predictions": labels, "references": labels}),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, Any]:
        return relation_f1(predictions, references)
