"""What happens between the Trainer's steps: new epochs, checkpoints and progress."""

import logging
import math
import time
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from etcdre.training.batches import EpochBatches

logger = logging.getLogger(__name__)


class Schedule(TrainerCallback):
    """Draws each epoch's examples, and saves a checkpoint with every evaluation."""

    def __init__(self, batches: EpochBatches, args: TrainingArguments) -> None:
        self.batches = batches
        self.epoch_steps = math.ceil(len(batches) / args.gradient_accumulation_steps)

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.batches.set_epoch(state.global_step // self.epoch_steps)

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        epoch_ends = state.global_step % self.epoch_steps == 0 or control.should_training_stop
        if epoch_ends and args.eval_strategy == "epoch" and args.eval_delay <= (state.epoch or 0):
            control.should_save = False  # a run resumed from before the evaluation would skip it

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        control.should_save = args.save_strategy != "no" and state.global_step > 0


class Progress(TrainerCallback):
    """A bar on a terminal, and everywhere a line on standard error for each log entry."""

    def on_train_begin(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.first_step, self.started = state.global_step, time.monotonic()
        hidden = args.disable_tqdm or not state.is_world_process_zero
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, disable=hidden or None, leave=False)

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.bar.update()

    def on_log(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        figures = {name: value for name, value in kwargs["logs"].items() if isinstance(value, float)}
        if not state.is_world_process_zero or "train_runtime" in figures:
            return
        elapsed = time.monotonic() - self.started
        left = elapsed * (state.max_steps - state.global_step) / max(state.global_step - self.first_step, 1)
        with tqdm.external_write_mode():
            logger.info(
                "step %d/%d [%s, %s left]  %s",
                state.global_step,
                state.max_steps,
                tqdm.format_interval(elapsed),
                tqdm.format_interval(left),
                "  ".join(f"{name} {value:.4g}" for name, value in figures.items()),
            )

    def on_train_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.bar.close()
