"""From the best checkpoint to the final one: rounding, thresholds, scores and the card."""

import json
import logging
from pathlib import Path
from typing import Any

import torch

from etcdre.dataset_scripts import describe
from etcdre.loading import load, load_model
from etcdre.model_card import weights_digest
from etcdre.modeling_base import RelationModel
from etcdre.records import Record
from etcdre.training.recipe import Recipe
from etcdre.training.task import Task

logger = logging.getLogger(__name__)

SHARD_SIZE = "44MB"  # under the size at which git hosts start to object


def card_of(recipe: Recipe, inherited: dict[str, Any]) -> dict[str, Any]:
    """What the card says before there are scores. A model inherits the data, and limits, of a parent or a teacher."""
    described = [*inherited.get("data", []), *(describe(spec) for spec in recipe.train)]
    data = list({json.dumps(entry, sort_keys=True): entry for entry in described}.values())
    base_model = inherited.get("base_model") if recipe.init_from else recipe.encoder and _public(recipe.encoder)
    return {"base_model": base_model, "data": data, **recipe.card}


def finish(
    task: Task, best: Path, held_out: dict[str, dict[str, list[Record]]], device: torch.device
) -> dict[str, dict[str, Any]]:
    """Write the final checkpoint, and return its reports on each `held_out` split's data sets."""
    recipe = task.recipe
    pipeline = load(best, device=device)
    model = pipeline.model
    if recipe.average_checkpoints:
        _average(model, sorted(Path(recipe.output_dir).glob("checkpoint-[0-9]*")))
    if recipe.half_precision_weights:
        # First, so that the thresholds and the scores are those of the weights that ship.
        for parameter in model.parameters():
            parameter.data = parameter.data.half().float()
    model.config.card = card_of(recipe, model.config.card)
    _save(model, recipe)

    logger.info("Tuning thresholds")
    with pipeline.inference():
        task.tune(pipeline, held_out["validation"])
    _save(model, recipe)

    reports = {}
    for split, data in held_out.items():
        for spec, records in data.items():
            name = f"{_public(spec)} ({split})"
            with pipeline.inference():
                reports[name] = task.evaluate(pipeline, records)
            logger.info("%s  %s", name, "  ".join(f"{k} {v:.4f}" for k, v in _headline(reports[name]).items()))
    scores = {name: _headline(report) for name, report in reports.items()}
    model.config.card |= {"scores": scores, "scored_weights": weights_digest(model)}
    _save(model, recipe)
    return reports


def _average(model: RelationModel, checkpoints: list[Path]) -> None:
    """Give the model the mean weights of the checkpoints that the run kept."""
    if checkpoints:
        logger.info("Averaging %s", ", ".join(folder.name for folder in checkpoints))
        kept = [dict(load_model(folder).named_parameters()) for folder in checkpoints]
        for name, parameter in model.named_parameters():
            parameter.data.copy_(torch.stack([weights[name].data for weights in kept]).mean(0))


def _headline(report: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in report.items() if isinstance(value, float)}


def _public(name: str) -> str:
    """A name fit for a card: a path loses its folders."""
    path = Path(name).expanduser()
    return path.name if path.parent != Path() and path.parent.exists() else name


def _save(model: RelationModel, recipe: Recipe) -> None:
    if not recipe.half_precision_weights:
        model.save_pretrained(recipe.output_dir)
        return
    rounded = dict(model.named_parameters(remove_duplicate=False))
    weights = {name: tensor.half() if name in rounded else tensor for name, tensor in model.state_dict().items()}
    model.save_pretrained(recipe.output_dir, state_dict=weights, max_shard_size=SHARD_SIZE)
