"""Encoding a dialogue once, against encoding it once per pair."""

import random
from collections.abc import Callable
from itertools import permutations
from typing import Any

import torch
from torch import Tensor, nn
from transformers import BatchFeature

import etcdre
from etcdre.records import Record
from etcdre.training.dialogue_evaluation import evaluate, unlabelled, with_pairs
from etcdre.training.dialogue_task import DialogueTask
from etcdre.training.recipe import Recipe

from . import inputs
from .baselines import PerPairPeer, best_seconds, estimated_seconds, sorted_batches
from .bench import Bench
from .table import Measurement, Row


def labelled_pairs(bench: Bench, row: Row) -> None:
    pipeline = bench.pipeline("etcdre")
    records = [unlabelled(record) for record in _test_sample(bench, row)]
    _compare(bench, row, records, lambda: pipeline(records), target=4)


def all_pairs(bench: Bench, row: Row) -> None:
    pipeline = bench.pipeline("etcdre")
    records = [_with_all_pairs(unlabelled(record)) for record in _test_sample(bench, row)]
    _compare(bench, row, records, lambda: pipeline(records), target=15)


def f1c(bench: Bench, row: Row) -> None:
    pipeline = etcdre.load(bench.models["etcdre"], device=bench.device)
    pipeline.model.config.turn_causal = True  # the time does not depend on the weights
    records = _test_sample(bench, row)
    _compare(bench, row, records, lambda: evaluate(pipeline, records), target=20, by_turn=True)


def training_epoch(bench: Bench, row: Row) -> None:
    records = _with_pairs(bench, bench.records("dialogre", "train"))
    task = DialogueTask(Recipe(model="etcdre", init_from=bench.models["etcdre"]), {"dialogre": records})
    model, rng = task.build().model.to(bench.device), random.Random(inputs.SEED)
    started = bench.clock()
    examples = [example for record in task.train["dialogre"] for example in task.examples(record, rng)]
    preparation = bench.clock() - started

    def loss(batch: list[Any]) -> Tensor:
        tensors = task.collate(batch)
        labels = BatchFeature(tensors.pop("labels")).to(bench.device)
        own: Tensor = model(**BatchFeature(tensors).to(bench.device), labels=labels).loss
        return own

    peer = PerPairPeer(bench.pipeline("etcdre"))
    rows = [ids for record in records for pair in record["pairs"] for ids in peer.rows(record, pair)]
    row.input = f"DialogRE train, {len(records):,} dialogues, {len(rows):,} pairs"
    if bench.sizes.training_steps < len(examples):
        row.input += f"; scaled from {bench.sizes.training_steps} steps of each"
    ours = row.note("ours", preparation + _epoch_seconds(bench, model, loss, examples))
    theirs = row.note("peer", _epoch_seconds(bench, peer, peer.loss, rows))
    row.result("", theirs / ours, "× the peer", at_least=4)


def _compare(
    bench: Bench, row: Row, records: list[Record], work: Callable[[], object], *, target: float, by_turn: bool = False
) -> None:
    pipeline = bench.pipeline("etcdre")
    peer = PerPairPeer(pipeline)
    rows = [ids for record in records for pair in record["pairs"] for ids in peer.rows(record, pair, by_turn=by_turn)]
    row.input += f": {sum(len(record['pairs']) for record in records):,} pairs"
    if sum(map(len, rows)) > bench.sizes.timed_tokens:
        row.input += f"; the peer scaled from {bench.sizes.timed_tokens:,} of its {sum(map(len, rows)):,} tokens"
    ours = row.note("ours", bench.seconds(work, bench.sizes.repeats))
    theirs = row.note("peer", best_seconds(bench, pipeline, peer, rows))
    row.result("", theirs / ours, "× the peer", at_least=target)


def _epoch_seconds(bench: Bench, model: nn.Module, loss: Callable[[list[Any]], Tensor], examples: list[Any]) -> float:
    """Both sides take AdamW steps on length-sorted batches of equally many tokens."""
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=1e-5, fused=True)

    def step(batch: list[Any]) -> None:
        loss(batch).backward()
        optimizer.step()
        optimizer.zero_grad()

    step(examples[:1])  # the first one also makes the optimiser's state
    return estimated_seconds(bench, step, sorted_batches(examples, bench.sizes.step_tokens), bench.sizes.training_steps)


def _test_sample(bench: Bench, row: Row) -> list[Record]:
    records = _with_pairs(bench, bench.records("dialogre", "test"))
    records, share = inputs.sample(records, bench.sizes.sample_characters)
    row.input = f"DialogRE test, {share}"
    return records


def _with_pairs(bench: Bench, records: list[Record]) -> list[Record]:
    """DialogRE has them already; the smoke run's stand-in does not."""
    config = bench.pipeline("etcdre").model.config
    return [asked for record in records if (asked := with_pairs(record, config))["pairs"]]


def _with_all_pairs(record: Record) -> Record:
    names = [entity["name"] for entity in record["entities"]]
    return {**record, "pairs": [{"subject": subject, "object": object_} for subject, object_ in permutations(names, 2)]}


MEASUREMENTS = [
    Measurement("Labelled pairs", labelled_pairs),
    Measurement("All pairs", all_pairs),
    Measurement("F1c, turn-causal", f1c),
    Measurement("A training epoch", training_epoch),
]
