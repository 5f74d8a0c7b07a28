"""A recipe's whole run: data, training, and the final checkpoint."""

import json
import logging
from dataclasses import replace
from pathlib import Path

from transformers import TrainingArguments, set_seed

from etcdre.dataset_scripts import load_records
from etcdre.loading import find_checkpoint, first_line, model_class, quiet_transformers, read_model_type
from etcdre.pipeline_base import RelationPipeline
from etcdre.publishing import push_checkpoint
from etcdre.records import InputError, Record, located
from etcdre.training.arguments import training_arguments
from etcdre.training.finishing import card_of, finish
from etcdre.training.recipe import Recipe, check_settings, refuse_unknown
from etcdre.training.run_folder import RunFolder, run_identity
from etcdre.training.task import Task, task_class
from etcdre.training.trainer import RelationTrainer

logger = logging.getLogger(__name__)

REPORTS_FILE = "_reports.json"


def train(recipe: Recipe) -> Path:
    """Run or resume a recipe, and return the folder of the final checkpoint."""
    task_type = task_class(recipe.model)
    # A transformers configuration takes any key without a word, which would hide a typing error.
    check_settings(recipe.config, model_class(recipe.model).config_class, "config key")
    args = training_arguments(recipe)
    push, args.push_to_hub = args.push_to_hub, False  # only the final checkpoint is pushed
    if not args.should_log:
        logging.getLogger("etcdre").setLevel(logging.ERROR)
    with args.main_process_first(desc="reading data"):
        data = {split: _load(recipe, split) for split in ("train", "validation", "test")}
    task = task_type(recipe, data.pop("train"))

    folder = RunFolder(recipe.output_dir, run_identity(recipe, task.train, data["validation"], args.world_size))
    with args.main_process_first(local=False, desc="opening the output folder"):
        folder.check(force=recipe.force_resume)
        if args.should_save:
            folder.open()

    with quiet_transformers():
        best = folder.finished()
        if recipe.init_from and (own := best or folder.last_checkpoint()):
            # The parent may be another model by now: an upgrade can replace a bundled one.
            task.recipe = replace(recipe, init_from=str(own))
        set_seed(args.seed)
        pipeline = _build(task)  # for a finished run too: a Task may learn from its data here what `tune` needs
        _check_held_out(pipeline, data)
        if best is None:
            best = _fit(task, pipeline, data["validation"], args, folder)
        del pipeline
        if args.process_index == 0:
            folder.finish(best)
            logger.info("Training is complete; the best checkpoint is %s", best)
            reports = finish(task, best, data, args.device)
            (folder.path / REPORTS_FILE).write_text(json.dumps(reports, indent=2, default=float), encoding="utf-8")
            logger.info("Saved %s", folder.path)
            if push:
                hub_id = args.hub_model_id or folder.path.name
                logger.info("Pushed %s", push_checkpoint(folder.path, hub_id, args.hub_private_repo, args.hub_token))
    return folder.path


def _load(recipe: Recipe, split: str) -> dict[str, list[Record]]:
    return {spec: load_records(spec, split=split, data_dir=recipe.data_dir) for spec in getattr(recipe, split)}


def _build(task: Task) -> RelationPipeline:
    recipe = task.recipe
    if recipe.init_from:
        with located(recipe.init_from):
            model_type = read_model_type(find_checkpoint(recipe.init_from))
            if model_type != recipe.model:
                raise InputError(f"this is a checkpoint of {model_type}, and the recipe trains {recipe.model}")
    try:
        pipeline = task.build()
    except InputError:
        raise
    except (OSError, ValueError) as error:  # an encoder that is not there, or settings that do not go together
        raise InputError(f"the model cannot be built: {first_line(error)}") from error
    config = pipeline.model.config
    if config.encoder_config is not None:
        known = {*type(config.encoder_config)().to_dict(), *config.encoder_config.attribute_map}
        refuse_unknown(recipe.encoder_config, known, "encoder_config key")
    config.card = card_of(recipe, config.card)
    return pipeline


def _check_held_out(pipeline: RelationPipeline, held_out: dict[str, dict[str, list[Record]]]) -> None:
    """A record that the model cannot take must stop the run now, and not when it is scored hours later."""
    for spec, records in (item for data in held_out.values() for item in data.items()):
        for record in records:
            with located(f"{spec} ({record.get('id', 'a record')})"):
                pipeline.as_record(record)


def _fit(
    task: Task,
    pipeline: RelationPipeline,
    validation: dict[str, list[Record]],
    args: TrainingArguments,
    folder: RunFolder,
) -> Path:
    """Train to the end, and return the best checkpoint."""
    trainer = RelationTrainer(task, pipeline, validation, args)
    last = folder.last_checkpoint()
    logger.info(
        "%s on %s in %s: %s parameters, %s records, %s batches an epoch",
        "Training" if last is None else f"Resuming {last.name}",
        args.device.type,
        "bfloat16" if args.bf16 else "float16" if args.fp16 else "float32",
        f"{pipeline.model.num_parameters():,}",
        f"{sum(map(len, task.train.values())):,}",
        f"{len(trainer.batches) * args.world_size:,}",
    )
    trainer.train(resume_from_checkpoint=None if last is None else str(last))
    if trainer.state.best_model_checkpoint is not None:
        return Path(trainer.state.best_model_checkpoint)
    trainer.save_model()  # nothing was evaluated and saved, so the last weights stand
    return folder.path
