"""Scoring a checkpoint on labelled data, with progress, over one process or several."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from etcdre.corpus.chunks import chunks
from etcdre.corpus.console import Console
from etcdre.corpus.sharding import Progress, ShardedPipeline, collector_paused, sharded
from etcdre.dataset_scripts import DataFaultsError, load_records
from etcdre.dataset_scripts.json_items import read_items
from etcdre.dataset_scripts.loading import parse_spec, splits_of
from etcdre.loading import find_checkpoint, read_model_type
from etcdre.records import InputError, Record, characters, located
from etcdre.relation_scheme import PERSON

RECAST_NAMES = "everyday:train"
RECAST_SEED = 0


def choose_split(dataset: str, split: str | None, console: Console) -> str | None:
    """The split to score; None for a single file, which has none."""
    spec = parse_spec(dataset)
    if isinstance(spec.source, Path) and not spec.source.is_dir():
        return None
    if spec.split and split and spec.split != split:
        raise InputError(f"names the split {spec.split!r}, and --split says {split!r}", dataset)
    if spec.split or split:
        return spec.split or split
    splits = splits_of(spec.source)
    if "test" not in splits and "validation" in splits:
        console.note(f"{spec.source} has no test split, so its validation split is scored")
        return "validation"
    return "test"


def evaluate_model(
    model: str,
    dataset: str,
    split: str | None,
    console: Console,
    *,
    data_dir: str | None = None,
    recast: bool = False,
    device: str | None = None,
) -> tuple[dict[str, Any], int]:
    """The report and its number of records. Faulty data is refused whole: a score on part of it would mislead."""
    folder = find_checkpoint(model)
    with located(model):
        model_type = read_model_type(folder)
    if recast and model_type != "etcdre":
        raise InputError("--recast is for models that read conversations", model)
    relations = json.loads((folder / "config.json").read_bytes()).get("relations")
    with collector_paused():
        records = load_records(dataset, split=split or "test", data_dir=data_dir, known_relations=relations)
        from etcdre.training.task import task_class

        task = task_class(model_type)
    with sharded(folder, device) as pipeline, located(dataset):
        _check(records, pipeline.pipeline, dataset)
        if recast:
            records = with_other_names(records, console)
        return task.evaluate(_Watched(pipeline, console), records), len(records)


def with_other_names(records: list[Record], console: Console) -> list[Record]:
    """The conversations with other people's names in them, the same ones in every run."""
    from etcdre.training.dialogue_rewrites import NamePool, has_offsets

    pool, rng = NamePool(load_records(RECAST_NAMES), [PERSON], PERSON), random.Random(RECAST_SEED)
    recast = [pool.recast(r, rng) if r.get("entities") and not has_offsets(r) else r for r in records]
    changed = sum(
        [turn["text"] for turn in old["turns"]] != [turn["text"] for turn in new["turns"]]
        for old, new in zip(records, recast, strict=True)
    )
    if not changed:
        raise InputError(f'--recast found no name to replace: it needs {PERSON} "entities" without aliases or mentions')
    console.note(f"replaced names in {changed:,} of {len(records):,} conversations")
    return recast


def _check(records: list[Record], pipeline: Any, dataset: str) -> None:
    """Refuse the records that this model cannot take, each different fault once, at its first place."""
    first_places: dict[str, int] = {}
    for index, record in enumerate(records):
        try:
            pipeline.as_record(record)
        except InputError as error:
            first_places.setdefault(error.fault, index)
    if not first_places:
        return
    spec = parse_spec(dataset)
    is_file = isinstance(spec.source, Path) and spec.source.is_file()
    items = read_items(Path(spec.source))[spec.rows] if is_file else []
    raise DataFaultsError(
        [
            InputError(items[index].place + fault, str(spec.source), items[index].line)
            if len(items) == len(records)
            else InputError(f"record {index + 1}: {fault}", dataset)
            for fault, index in first_places.items()
        ]
    )


class _Watched:
    """Stands in for the pipeline in a Task's `evaluate`: its two long calls are sharded and show their progress."""

    def __init__(self, sharded: ShardedPipeline, console: Console) -> None:
        self._sharded, self._console = sharded, console

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sharded.pipeline, name)

    def __call__(self, items: list[Any], **options: Any) -> list[Record]:
        records = [self.as_record(item) for item in items]
        return self._run("Finding facts", records, lambda *chunk: self._sharded.extract(*chunk, **options))

    def logits_by_turn(self, records: list[Record]) -> list[Any]:
        return self._run("Classifying pairs", records, self._sharded.logits_by_turn)

    def _run(self, title: str, records: list[Record], work: Callable[[list[Record], Progress], list[Any]]) -> list[Any]:
        results: list[Any] = []
        with self._console.progress(title, sum(map(characters, records))) as bar:
            for chunk in chunks(records, characters, self._sharded.processes.count):
                length = sum(map(characters, chunk))
                with bar.step(length, len(chunk), length) as progress:
                    results += work(chunk, progress)
        return results
