"""Each epoch's batches: fresh examples, grouped by length, the same on every run with one seed."""

import math
import random
import sys
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

import torch
from torch.utils.data import DataLoader, Dataset

from etcdre.records import InputError
from etcdre.training.task import Example, Task

# Lengths are sorted with this much noise, so that an example meets other neighbours in each epoch.
LENGTH_NOISE = 0.05


class _Epochs(Dataset[list[Example]]):
    """Item i is all the examples of epoch i."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.seed = task, seed

    def __getitem__(self, epoch: int) -> list[Example]:
        rng = random.Random(f"examples {self.seed} {epoch}")
        records = (record for records in self.task.train.values() for record in records)
        return [example for record in records for example in self.task.examples(record, rng)]


class EpochBatches(Dataset[list[Example]]):
    """One process's share of an epoch. Item i is the examples of its i-th batch.

    The Trainer needs a fixed number of steps an epoch, while augmentation changes the number of windows. So the first
    epoch fixes the number of batches, and every epoch spreads all of its examples evenly over that many.
    """

    def __init__(
        self,
        task: Task,
        *,
        batch_size: int,
        seed: int,
        process: int = 0,
        processes: int = 1,
        workers: int = 0,
        epochs: int | None = None,
    ) -> None:
        self.task, self.seed, self.process, self.processes = task, seed, process, processes
        self.workers, self.epochs = workers, epochs or sys.maxsize
        self.coming = self._draw_from(0)
        examples = self._examples()
        self.steps = math.ceil(len(examples) / (batch_size * processes))
        self.epoch, self.batches = 0, self._group(examples, 0)

    def set_epoch(self, epoch: int) -> None:
        if epoch != self.epoch:
            self.batches = []  # one epoch in memory at a time
            if epoch != self.epoch + 1:
                self.coming = self._draw_from(epoch)
            self.epoch, self.batches = epoch, self._group(self._examples(), epoch)

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, index: int) -> list[Example]:
        return self.batches[index]

    def _draw_from(self, first: int) -> Iterator[list[Example]]:
        """Each epoch's examples in turn. Workers draw whole epochs ahead, so their number changes no example."""
        loader = DataLoader(
            _Epochs(self.task, self.seed),
            sampler=range(first, self.epochs),
            batch_size=None,
            collate_fn=list,
            num_workers=self.workers,
            prefetch_factor=1 if self.workers else None,
            generator=torch.Generator(),  # or it would draw from the stream that dropout uses
        )
        return iter(loader)

    def _examples(self) -> list[Example]:
        examples = next(self.coming)
        if not examples:
            raise InputError("the training data gives no example to learn from")
        return examples

    def _group(self, examples: list[Example], epoch: int) -> list[list[Example]]:
        rng = random.Random(f"batches {self.seed} {epoch}")
        count = self.steps * self.processes
        if len(examples) < count:  # no process may be left without a batch
            examples = examples + rng.choices(examples, k=count - len(examples))
        examples = sorted(examples, key=lambda example: len(example) * rng.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE))
        bounds = _even_bounds([self.task.batch_weight(example) for example in examples], count)
        # The processes take neighbouring batches at each step, so that none waits for a longer one.
        batches = [examples[start:end] for start, end in pairwise(bounds)][self.process :: self.processes]
        rng.shuffle(batches)
        return batches


def _even_bounds(weights: list[float], count: int) -> list[int]:
    """Where to cut for `count` batches of about equal weight, none of them empty."""
    totals = list(accumulate(weights))
    bounds = [0]
    for batch in range(1, count):
        even = bisect_right(totals, totals[-1] * batch / count)
        bounds.append(min(max(even, bounds[-1] + 1), len(weights) - (count - batch)))
    return [*bounds, len(weights)]
