"""One pipeline over several processes. The first reads, deals out the documents and writes; the others serve it."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from etcdre.corpus.processes import Processes
from etcdre.loading import find_checkpoint, is_onnx_export, load
from etcdre.records import InputError, Record, characters

Progress = Callable[[int], None]


class ShardedPipeline:
    """A pipeline's work, shared out by length, with each result back in its record's place."""

    def __init__(self, pipeline: Any, processes: Processes) -> None:
        self.pipeline, self.processes = pipeline, processes

    def extract(self, records: list[Record], progress: Progress, **options: Any) -> list[Record]:
        return self._shared("extract", records, options, progress)

    def logits_by_turn(self, records: list[Record], progress: Progress) -> list[Any]:
        import numpy as np

        return [np.asarray(logits, np.float32) for logits in self._shared("logits_by_turn", records, {}, progress)]

    def serve(self) -> None:
        """Do what the first process asks until it dismisses this one."""
        while job := self.processes.receive(0):
            work, records, options = job
            answer = self._answer(work, records, options, lambda _: None)
            if work == "logits_by_turn" and isinstance(answer, list):
                answer = [logits.tolist() for logits in answer]
            self.processes.send(answer, 0)

    def dismiss(self) -> None:
        if self.processes.rank == 0:
            for rank in range(1, self.processes.count):
                self.processes.send(None, rank)

    def _shared(self, work: str, records: list[Record], options: dict[str, Any], progress: Progress) -> list[Any]:
        lengths = [characters(record) for record in records]
        shares = deal(lengths, self.processes.count)
        own, *others = ([records[index] for index in share] for share in shares)
        for rank, share in enumerate(others, 1):
            self.processes.send([work, share, options], rank)
        # The shares are about equal, so this process's progress stands for that of all.
        scale = sum(lengths) / max(sum(map(characters, own)), 1)
        answers = [self._answer(work, own, options, lambda read: progress(int(read * scale)))]
        answers += [self.processes.receive(rank) for rank in range(1, self.processes.count)]
        results: dict[int, Any] = {}
        for indices, answer in zip(shares, answers, strict=True):
            if isinstance(answer, str):
                raise InputError(answer)
            results.update(zip(indices, answer, strict=True))
        return [results[index] for index in range(len(records))]

    def _answer(self, work: str, records: list[Record], options: dict[str, Any], progress: Progress) -> list[Any] | str:
        """The results, or the fault's words. It is raised once all have answered, which keeps them in step."""
        if not records:
            return []
        try:
            with self.pipeline.inference():
                run = self.pipeline.extract if work == "extract" else self.pipeline.logits_by_turn
                return list(run(records, progress=progress, **options))
        except InputError as error:
            return str(error)


def deal(lengths: list[int], count: int) -> list[list[int]]:
    """The indices of `lengths` in `count` shares of about equal sum: the longest first, each to the lightest share."""
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += lengths[index] + 1
    return [sorted(share) for share in shares]


@contextmanager
def sharded(folder: Path, device: str | None) -> Iterator[ShardedPipeline]:
    """Load the model and join the other processes. In the first one, leaving the block dismisses the rest."""
    processes = Processes.from_environment()
    # Loaded before joining: inside a process group, transformers' Pipeline ignores the device that it is given.
    with collector_paused():
        device = device if is_onnx_export(folder) else processes.own_device(device)
        pipeline = ShardedPipeline(load(folder, device=device), processes)
    with processes.connected():
        try:
            yield pipeline
        except InputError:  # after any other failure they may be in mid-message, and the launcher stops them
            pipeline.dismiss()
            raise
        pipeline.dismiss()


def serve(model: str, device: str | None) -> None:
    """All that a process other than the first has to do. It needs the model, and none of the user's files."""
    with sharded(find_checkpoint(model), device) as pipeline:
        pipeline.serve()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Importing torch and transformers makes a million objects that live until exit. Never scan them for garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
