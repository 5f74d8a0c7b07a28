"""transformers' Trainer, fed and scored by a Task."""

import math
from functools import partial
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from torch.utils.data import DataLoader
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainingArguments

from etcdre.pipeline_base import RelationPipeline
from etcdre.records import Record
from etcdre.training.batches import EpochBatches
from etcdre.training.callbacks import Progress, Schedule
from etcdre.training.cpu_attention import use_matrix_products
from etcdre.training.cpu_dropout import use_quick_dropout
from etcdre.training.recipe import refuse_unknown
from etcdre.training.task import Example, Task


class RelationTrainer(Trainer):
    model: Any
    optimizer: Any

    def __init__(
        self, task: Task, pipeline: RelationPipeline, validation: dict[str, list[Record]], args: TrainingArguments
    ) -> None:
        self.task, self.pipeline, self.validation = task, pipeline, validation
        self.batches = EpochBatches(
            task,
            batch_size=args.per_device_train_batch_size,
            seed=args.seed if args.data_seed is None else args.data_seed,
            process=args.process_index,
            processes=args.world_size,
            workers=args.dataloader_num_workers,
            epochs=None if args.max_steps > 0 else math.ceil(args.num_train_epochs),
        )
        super().__init__(
            model=pipeline.model,
            args=args,
            train_dataset=self.batches,
            eval_dataset=validation,
            callbacks=[Schedule(self.batches, args), Progress()],
        )
        self.remove_callback(PrinterCallback)
        self.remove_callback(ProgressCallback)
        self.model_accepts_loss_kwargs = False  # the models average their own losses
        pipeline.device = args.device
        if args.device.type == "cpu":
            use_quick_dropout(pipeline.model)
            if args.bf16:
                use_matrix_products(pipeline.model.encoder)

    def get_train_dataloader(self) -> DataLoader[list[Example]]:
        return DataLoader(
            self.batches,
            batch_size=1,
            collate_fn=partial(_collate, self.task),
            pin_memory=self.args.dataloader_pin_memory,
            generator=torch.Generator(),  # or starting an epoch would draw from the stream that dropout uses
        )

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        with self.accelerator.autocast():
            return self.task.loss(model, inputs)

    def create_optimizer(self, model: Any = None) -> Any:
        """The encoder learns at `learning_rate`, and all else at the recipe's `head_learning_rate`."""
        if self.optimizer is None:
            model = self.model
            decayed = set(self.get_decay_parameter_names(model))
            head_rate = self.task.recipe.head_learning_rate
            groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
            for name, parameter in model.named_parameters():
                if parameter.requires_grad:
                    rate = self.args.learning_rate if head_rate is None or name.startswith("encoder.") else head_rate
                    groups.setdefault((rate, self.args.weight_decay if name in decayed else 0.0), []).append(parameter)
            optimizer_class, options = self.get_optimizer_cls_and_kwargs(self.args, model)
            self.optimizer = optimizer_class(
                [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
                **options,
            )
        return self.optimizer

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        """The Task's validation scores, in the precision of training."""
        scores: dict[str, float] = {}
        if self.is_world_process_zero():
            with self.accelerator.autocast(), self.pipeline.inference():
                scores = self.task.validate(self.pipeline, self.validation)
        (metrics,) = broadcast_object_list([{f"eval_{name}": float(score) for name, score in scores.items()}])
        deciding = self.args.metric_for_best_model or "score"
        refuse_unknown([f"eval_{deciding.removeprefix('eval_')}"], metrics, "metric_for_best_model")
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return dict(metrics)

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # the estimate walks every parameter at each step, and nothing reads it

    def _prepare_input(self, data: Any) -> Any:
        """Also move objects such as a graph, which hold tensors and have a `to`."""
        return data.to(self.args.device) if hasattr(data, "to") else super()._prepare_input(data)

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        """A whole checkpoint, without the pickled training_args.bin."""
        if self.args.should_save:
            self.model.save_pretrained(output_dir or self.args.output_dir, state_dict=state_dict)


def _collate(task: Task, items: list[list[Example]]) -> dict[str, Any]:
    (examples,) = items
    return task.collate(examples)
