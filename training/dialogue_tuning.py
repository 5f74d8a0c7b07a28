"""Choosing ETC-DRE's thresholds and calibration on validation data."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional as F

from etcdre.dialogue_facts import FactMerger
from etcdre.dialogue_pairs import decide
from etcdre.metrics.facts import fact_scores, judge_facts
from etcdre.metrics.relation_f1.relation_f1 import relation_f1
from etcdre.records import Record
from etcdre.training.dialogue_evaluation import gold_labels, label_lists, pair_logits

ENOUGH_PRECISION = 0.85
FEWEST_TO_CALIBRATE = 40
LOWEST_CALIBRATED_SCORE = 0.1  # users look at likely facts, so the crowd of unlikely ones must not shape the fit


def tune_pairs(pipeline: Any, records: Sequence[Record]) -> None:
    """The second threshold of DialogRE's scoring: the one that a pair's best relation must pass."""
    config, logits, references = pipeline.model.config, pair_logits(pipeline, records), gold_labels(records)

    def f1() -> float:
        return float(relation_f1(label_lists(decide(logits, config), config), references)["f1"])

    _choose(config, "fallback_threshold", np.arange(0, 0.51, 0.025), f1)


def tune_facts(pipeline: Any, records: Sequence[Record]) -> None:
    """The link threshold, the two penalties, the calibration and then the fact threshold, on one reading."""
    config = pipeline.model.config
    read = pipeline.read([{"turns": record["turns"]} for record in records])

    def scores() -> dict[str, Any]:
        return fact_scores([pipeline.decode(*one, None) for one in read], records, config.inverses)

    config.calibration_scale, config.calibration_shift, config.fact_threshold = 1.0, 0.0, 0.5
    _choose(config, "link_threshold", np.arange(0.1, 0.81, 0.1), lambda: (s := scores())["f1"] + s["link_f1"])
    _choose(config, "rival_penalty", np.arange(0, 8.1, 2), lambda: _f_half(scores()))
    _choose(config, "window_penalty", np.arange(0, 1.51, 0.25), lambda: scores()["f1"])

    found_scores, truths = [], []
    for (conversation, readings), gold in zip(read, records, strict=True):
        merger = FactMerger(config, LOWEST_CALIBRATED_SCORE)
        found = merger.record(conversation.record, readings)
        found_scores += [relation["score"] for relation in found["relations"]]
        truths += judge_facts(found, gold, config.inverses)
    if len(truths) >= FEWEST_TO_CALIBRATE and len(set(truths)) == 2:
        config.calibration_scale, config.calibration_shift = fit_calibration(found_scores, truths)
    config.fact_threshold = best_threshold(_sweep(config, "fact_threshold", np.arange(0.5, 0.81, 0.05), scores))


def best_threshold(scores: dict[float, dict[str, Any]]) -> float:
    """The best by F0.5, or a lower one with a better F1 that is still precise enough."""
    strict = max(scores, key=lambda threshold: _f_half(scores[threshold]))
    lower = [
        threshold for threshold, at in scores.items() if threshold < strict and at["precision"] >= ENOUGH_PRECISION
    ]
    return max([*lower, strict], key=lambda threshold: scores[threshold]["f1"])


def _f_half(scores: dict[str, Any]) -> float:
    """F0.5, which favours precision: a false fact in a user's graph costs more than a missing one."""
    precision, recall = scores["precision"], scores["recall"]
    return 1.25 * precision * recall / (0.25 * precision + recall) if recall else 0.0


def fit_calibration(scores: Sequence[float], truths: Sequence[bool]) -> tuple[float, float]:
    """Platt scaling: the scale and shift of the scores' logits that best predict which facts are true."""
    with torch.inference_mode(False), torch.enable_grad(), torch.autocast("cpu", enabled=False):
        logits, targets = torch.tensor(scores).logit(eps=1e-4), torch.tensor(truths).float()
        fit = torch.tensor([1.0, 0.0], requires_grad=True)
        optimizer = torch.optim.LBFGS([fit], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> Any:
            optimizer.zero_grad()
            value = F.binary_cross_entropy_with_logits(fit[0] * logits + fit[1], targets)
            value.backward()
            return value

        optimizer.step(loss)
    scale, shift = fit.tolist()
    return (round(scale, 3), round(shift, 3)) if scale > 0 else (1.0, 0.0)


def _choose(config: Any, setting: str, values: Iterable[float], score: Callable[[], float]) -> None:
    """Set the value that scores best; among equals, the nearest to the present one."""
    present = getattr(config, setting)
    scores = _sweep(config, setting, values, score)
    setattr(config, setting, max(scores, key=lambda value: (scores[value], -abs(value - present), value)))


def _sweep(config: Any, setting: str, values: Iterable[float], measure: Callable[[], Any]) -> dict[float, Any]:
    """What is measured with each value. The setting is left at the last."""
    results = {}
    for value in (round(float(value), 3) for value in values):
        setattr(config, setting, value)
        results[value] = measure()
    return results
