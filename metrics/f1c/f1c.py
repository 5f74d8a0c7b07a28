"""F1c: how early in a conversation its relations are recognised (Yu et al., 2020)."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

import datasets
import evaluate

from etcdre.metrics.counting import harmonic_mean, label_set, precision_recall_f1, require_aligned

CITATION = """@inproceedings{yu2020dialogue,
  title={Dialogue-Based Relation Extraction},
  author={Yu, Dian and Sun, Kai and Cardie, Claire and Yu, Dong},
  booktitle={Proceedings of the 58th Annual Meeting of the Association for Computational Linguistics},
  year={2020}
}"""


def conversational_f1(
    predictions: Sequence[Sequence[Collection[str]]], references: Sequence[Mapping[str, Any]]
) -> dict[str, float]:
    """Precision and recall, summed over each pair's turns and averaged over pairs, and their harmonic mean.

    Args:
        predictions: per pair, per turn, the relations predicted after that turn.
        references: per pair, its "turns" (`Name: text`), "subject", "object", "relations" and their "triggers".

    >>> pair = {"turns": ["Ana: Hi, Tom.", "Tom: Hi, sis."], "subject": "Ana", "object": "Tom"}
    >>> conversational_f1([[[], ["per:siblings"]]], [{**pair, "relations": ["per:siblings"], "triggers": ["sis"]}])
    {'precision': 1.0, 'recall': 1.0, 'f1c': 1.0}
    """
    require_aligned(predictions, references)
    if not references:
        raise ValueError("F1c needs at least one pair")
    pairs = [_pair_scores(index, *pair) for index, pair in enumerate(zip(predictions, references, strict=True))]
    precision, recall = fmean(pair["precision"] for pair in pairs), fmean(pair["recall"] for pair in pairs)
    return {"precision": precision, "recall": recall, "f1c": harmonic_mean(precision, recall)}


def _pair_scores(index: int, after_turn: Sequence[Collection[str]], reference: Mapping[str, Any]) -> dict[str, float]:
    turns = [turn.lower() for turn in reference["turns"]]
    relations, triggers = reference["relations"], reference["triggers"]
    if len(after_turn) != len(turns):
        raise ValueError(f"pair {index} has {len(turns)} turns and predictions after {len(after_turn)}")
    if len(triggers) != len(relations):
        raise ValueError(f'pair {index} has {len(relations)} relations and {len(triggers)} triggers; write "" for none')

    both_named = max(_first_turn(reference["subject"], turns), _first_turn(reference["object"], turns))
    gold = label_set(relations)
    counts_from = {name: _first_turn(trigger, turns) for name, trigger in zip(relations, triggers, strict=True)}
    correct = predicted = expected = 0
    for turn in range(max(both_named, 0), len(turns)):
        too_early = {name for name in gold if turn < counts_from[name]}
        answer = label_set(after_turn[turn]) - too_early
        correct += len(answer & gold)
        predicted += len(answer)
        expected += len(gold - too_early)
    return precision_recall_f1(correct=correct, predicted=predicted, gold=expected)


def _first_turn(phrase: str, turns: Sequence[str]) -> int:
    """The first turn that holds the phrase, or else the last, where everything counts."""
    phrase = phrase.lower().strip()
    return next((index for index, turn in enumerate(turns) if phrase and phrase in turn), len(turns) - 1)


class F1c(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        texts = datasets.List(text)
        reference = {"turns": texts, "subject": text, "object": text, "relations": texts, "triggers": texts}
        return evaluate.MetricInfo(
            description="Conversational F1: relations predicted after every turn, from the turns so far.",
            citation=CITATION,
            inputs_description=conversational_f1.__doc__,
            features=datasets.Features({"predictions": datasets.List(texts), "references": reference}),
        )

    def _compute(self, predictions: list[list[list[str]]], references: list[dict[str, Any]]) -> dict[str, float]:
        return conversational_f1(predictions, references)
