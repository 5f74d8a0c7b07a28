"""Hit@K: how often a gold relation is among a pair's K best, over all relations or the long tail."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import inf
from statistics import fmean
from typing import Any

import datasets
import evaluate

from etcdre.metrics.counting import label_set, require_aligned


def hit_at_k(
    predictions: Sequence[Sequence[str]],
    references: Sequence[Collection[str]],
    k: int | Sequence[int] = (5, 10, 15),
    train_counts: Mapping[str, int] | None = None,
    below: int | None = None,
) -> dict[str, float]:
    """For each K, "hit@K" over (pair, gold relation) samples and "macro_hit@K" over relations, and their "support".

    Args:
        predictions: per pair, the relations ranked best first.
        references: per pair, the gold relations.
        k: one cut-off or several.
        train_counts: each relation's number of training instances; one left out has none.
        below: score only the relations with fewer training instances than this.

    >>> hit_at_k([["per:boss", "per:friends"]], [["per:boss", "per:friends"]], k=1)
    {'hit@1': 0.5, 'macro_hit@1': 0.5, 'support': 2}
    """
    require_aligned(predictions, references)
    cutoffs = [k] if isinstance(k, int) else list(k)
    if any(cutoff < 1 for cutoff in cutoffs):
        raise ValueError(f"k must be 1 or more, not {k}")
    if below is not None and train_counts is None:
        raise ValueError("`below` needs `train_counts`, each relation's number of training instances")

    ranks: defaultdict[str, list[float]] = defaultdict(list)
    for ranking, gold in zip(predictions, references, strict=True):
        ranked = sorted(label_set(ranking), key=list(ranking).index)
        for name in label_set(gold):
            if below is None or (train_counts or {}).get(name, 0) < below:
                ranks[name].append(ranked.index(name) + 1 if name in ranked else inf)

    scores = {}
    for cutoff in cutoffs:
        hits = [[rank <= cutoff for rank in relation_ranks] for relation_ranks in ranks.values()]
        scores[f"hit@{cutoff}"] = fmean([hit for relation_hits in hits for hit in relation_hits] or [0.0])
        scores[f"macro_hit@{cutoff}"] = fmean([fmean(relation_hits) for relation_hits in hits] or [0.0])
    return {**scores, "support": sum(map(len, ranks.values()))}


class HitAtK(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        labels = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Micro and macro Hit@K of ranked relations, optionally on the long tail only.",
            citation="",
            inputs_description=hit_at_k.__doc__,
            features=datasets.Features({"predictions": labels, "references": labels}),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]], **options: Any) -> dict[str, float]:
        return hit_at_k(predictions, references, **options)
