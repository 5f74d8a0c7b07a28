"""What the Trainer needs from a model: one `Task` for each."""

import importlib
import random
from abc import ABC, abstractmethod
from typing import Any

from etcdre.pipeline_base import RelationPipeline
from etcdre.records import InputError, Record
from etcdre.training.recipe import Recipe

TASKS = {"etcdre": ("dialogue_task", "DialogueTask"), "copylc": ("triple_task", "TripleTask")}

Example = Any  # one encoded window; `len(example)` is its token count


class Task(ABC):
    """How one model is built, fed, validated and scored. `train` holds the training records by data spec.

    `build` is called first, after seeding. The pipeline given to `validate`, `tune` and `evaluate` is the one to
    use there: after training it is a fresh load of the best checkpoint.
    """

    def __init__(self, recipe: Recipe, train: dict[str, list[Record]]) -> None:
        self.recipe = recipe
        self.train = train

    @abstractmethod
    def build(self) -> RelationPipeline:
        """A new model and processor, or those of `recipe.init_from`. Logs what share of the gold it cannot use."""

    @abstractmethod
    def examples(self, record: Record, rng: random.Random) -> list[Example]:
        """Augment and encode one record, afresh each epoch. All randomness comes from `rng`."""

    def batch_weight(self, example: Example) -> float:
        """An example's share of a batch. By default all batches hold equally many examples."""
        return 1

    @abstractmethod
    def collate(self, examples: list[Example]) -> dict[str, Any]:
        """The arguments of the model's `forward`, labels included."""

    def loss(self, model: Any, batch: dict[str, Any]) -> Any:
        """What to minimise on a collated batch."""
        return model(**batch).loss

    @abstractmethod
    def validate(self, pipeline: Any, validation: dict[str, list[Record]]) -> dict[str, float]:
        """Cheap scores for each evaluation. The highest "score" picks the best checkpoint."""

    @abstractmethod
    def tune(self, pipeline: Any, validation: dict[str, list[Record]]) -> None:
        """Choose thresholds, and store them in `pipeline.model.config`."""

    @staticmethod
    @abstractmethod
    def evaluate(pipeline: Any, records: list[Record]) -> dict[str, Any]:
        """The full report: scores from 0 to 1 at the top level, and tables as nested dicts."""


def task_class(model_type: str) -> type[Task]:
    """The Task of "etcdre" or "copylc". Only that model's code is imported."""
    if model_type not in TASKS:
        raise InputError(f"unknown model {model_type!r}: choose {' or '.join(TASKS)}")
    module_name, class_name = TASKS[model_type]
    module = importlib.import_module(f"etcdre.training.{module_name}")
    task: type[Task] = getattr(module, class_name)
    return task
