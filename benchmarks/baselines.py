"""The two things that we are timed against: the bare encoder, and a peer that encodes once per pair."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence, Sized
from contextlib import nullcontext
from itertools import pairwise
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from etcdre.cpu_linear import onednn_layers
from etcdre.dialogue_windows import encoder_limit
from etcdre.records import Pair, Record

from .bench import Bench

BATCH_TOKENS = {"cpu": (384, 768, 1536, 3072)}
ACCELERATOR_BATCH_TOKENS = (8192, 32768, 131072)

Ids = list[int]
Item = TypeVar("Item", bound=Sized)


def bare_rows(tokenizer: Any, records: Iterable[Record], longest: int) -> list[Ids]:
    """Each token once. A text longer than `longest` is cut into equal pieces that do not overlap."""
    texts = [
        record["text"] if "text" in record else " ".join(f"Speaker 1: {turn['text']}" for turn in record["turns"])
        for record in records
    ]
    rows = []
    for ids in tokenizer(texts, verbose=False)["input_ids"]:
        pieces = math.ceil(len(ids) / longest)
        rows += [ids[start:end] for start, end in pairwise(len(ids) * n // pieces for n in range(pieces + 1))]
    return rows


class PerPairPeer(nn.Module):
    """BERTs (Yu et al., 2020) on a copy of our encoder: `[CLS] dialogue [SEP] subject [SEP] object [SEP]`."""

    def __init__(self, pipeline: Any) -> None:
        super().__init__()
        config, self.tokenizer = pipeline.model.config, pipeline.processor.tokenizer
        self.longest = encoder_limit(self.tokenizer, config)
        self.encoder = copy.deepcopy(pipeline.model.encoder)
        self.classifier = nn.Linear(config.encoder_config.hidden_size, len(config.relations), device=pipeline.device)
        self.eval()

    def rows(self, record: Record, pair: Pair, *, by_turn: bool = False) -> list[Ids]:
        """The pair's one input or, for F1c, its input after each turn. As published, a long dialogue is cut short."""
        speakers = {turn["speaker"] for turn in record["turns"]}
        arguments = (pair["subject"], pair["object"])
        # An argument who speaks becomes one special token; which one makes no difference to the time.
        marks = dict.fromkeys(speakers.intersection(arguments), self.tokenizer.unk_token)
        lines = [f"{marks.get(turn['speaker'], turn['speaker'])}: {turn['text']}" for turn in record["turns"]]
        texts = [*lines, *(marks.get(name, name) for name in arguments)]
        *turns, subject, object_ = self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        separator = self.tokenizer.sep_token_id
        ending = [separator, *subject, separator, *object_, separator]
        dialogue, rows = [self.tokenizer.cls_token_id], []
        for turn in turns:
            dialogue += turn
            rows.append(dialogue[: self.longest - len(ending)] + ending)
        return rows if by_turn else rows[-1:]

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        logits: Tensor = self.classifier(states[:, 0])
        return logits

    def loss(self, batch: Sequence[Ids]) -> Tensor:
        logits = self(**padded(batch, self.classifier.weight.device))
        return F.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits))


def best_seconds(bench: Bench, pipeline: Any, model: nn.Module, rows: list[Ids], *, stock: bool = False) -> float:
    """The time that `model` takes over all the rows, length-sorted, at its best batch size.

    Unless it is `stock`, its linear layers run as the pipeline's do.
    """

    def run(batch: Sequence[Ids]) -> None:
        model(**padded(batch, pipeline.device))

    def estimate(batches: list[list[Ids]], tokens: int) -> float:
        return estimated_seconds(bench, run, batches, math.ceil(tokens * len(batches) / padded_tokens(batches)))

    sizes = BATCH_TOKENS.get(pipeline.device.type, ACCELERATOR_BATCH_TOKENS)
    plans = [sorted_batches(rows, size) for size in sizes]
    with pipeline.inference(), nullcontext() if stock else onednn_layers(model):
        run(plans[0][0])  # warms up
        best = min(plans, key=lambda batches: estimate(batches, bench.sizes.trial_tokens))
        return min(estimate(best, bench.sizes.timed_tokens) for _ in range(bench.sizes.repeats))


def estimated_seconds(bench: Bench, run: Callable[[list[Item]], object], batches: list[list[Item]], most: int) -> float:
    """Time at most that many batches, evenly spread from the longest to the shortest, and scale to all by tokens."""
    count = min(most, len(batches))
    timed = [batches[len(batches) * (2 * n + 1) // (2 * count)] for n in range(count)]
    return bench.seconds(lambda: list(map(run, timed))) * padded_tokens(batches) / padded_tokens(timed)


def sorted_batches(rows: Iterable[Item], tokens: int) -> list[list[Item]]:
    """Rows of like length, longest first, with at most that many tokens to a batch once padded."""
    batches: list[list[Item]] = []
    for row in sorted(rows, key=len, reverse=True):
        if not batches or (len(batches[-1]) + 1) * len(batches[-1][0]) > tokens:
            batches.append([])
        batches[-1].append(row)
    return batches


def padded_tokens(batches: Iterable[Sequence[Sized]]) -> int:
    return sum(len(batch) * len(batch[0]) for batch in batches)


def padded(batch: Sequence[Ids], device: Any) -> dict[str, Tensor]:
    """Padded to the batch's longest row, and no further."""
    ids = [torch.tensor(row) for row in batch]
    tensors = {"input_ids": ids, "attention_mask": [torch.ones_like(row) for row in ids]}
    return {name: pad_sequence(rows, batch_first=True).to(device) for name, rows in tensors.items()}
