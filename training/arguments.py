"""A recipe's `training` section as transformers' TrainingArguments, with defaults that suit the machine."""

import os
from dataclasses import fields
from typing import Any

import torch
from transformers import TrainingArguments

from etcdre.loading import first_line
from etcdre.records import InputError
from etcdre.training.recipe import RECIPE_KEYS, Recipe, check_settings, refuse_unknown

DEFAULTS = {
    "optim": "adamw_torch_fused",
    "eval_strategy": "epoch",
    "save_strategy": "steps",
    "save_steps": 200,
    "save_total_limit": 2,
    "logging_steps": 50,
    "metric_for_best_model": "score",
    "report_to": "none",
    "ddp_find_unused_parameters": True,  # a batch may hold no label for one of the heads
}
# Arguments that would break what a run guarantees, and what happens in their place.
FIXED = {
    "load_best_model_at_end": "the best checkpoint is always the one kept",
    "resume_from_checkpoint": "a run resumes from its output_dir by itself",
    "save_only_model": "checkpoints hold the optimizer, so that a run can resume",
    "auto_find_batch_size": "set per_device_train_batch_size",
    "dataloader_persistent_workers": "each epoch has new examples",
}


def training_arguments(recipe: Recipe) -> TrainingArguments:
    chosen = recipe.training
    _check(chosen)
    has_accelerator = torch.accelerator.is_available()
    on_cpu = chosen.get("use_cpu", not has_accelerator or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true")
    precision = {} if chosen.keys() & {"bf16", "fp16"} else _mixed_precision(on_cpu)
    machine = {"use_cpu": on_cpu, "dataloader_pin_memory": not on_cpu and torch.cuda.is_available(), **precision}
    try:
        arguments = TrainingArguments(output_dir=recipe.output_dir, **{**DEFAULTS, **machine, **chosen})
    except (TypeError, ValueError) as error:
        raise InputError(f"training arguments: {first_line(error)}") from error
    # DataParallel would cut a batch's one graph apart. More GPUs take more processes: `accelerate launch`.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments


def _check(chosen: dict[str, Any]) -> None:
    known = [*(field.name for field in fields(TrainingArguments)), *RECIPE_KEYS]  # on the command line they look alike
    refuse_unknown(chosen, known, "training argument")
    check_settings(chosen, TrainingArguments, "training argument")
    for name, instead in FIXED.items():
        if chosen.get(name):
            raise InputError(f"the training argument {name!r} cannot be set: {instead}")
    for name in ("per_device_train_batch_size", "gradient_accumulation_steps", "num_train_epochs", "learning_rate"):
        if chosen.get(name, 1) < 0 or (chosen.get(name) == 0 and name != "learning_rate"):
            raise InputError(f"the training argument {name!r} must be above 0, not {chosen[name]}")


def _mixed_precision(on_cpu: bool) -> dict[str, bool]:
    """bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if on_cpu:
        return {"bf16": torch.cpu._is_avx512_bf16_supported()}
    if torch.cuda.is_available():
        return {"bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16": True}
    return {}
