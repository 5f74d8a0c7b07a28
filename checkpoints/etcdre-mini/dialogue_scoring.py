"""Runs the model over many conversations' windows, in batches of like length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from .configuration_etcdre import EtcdreConfig
from .conversation import Conversation, related_types
from .dialogue_graph import GraphInputs
from .dialogue_inputs import Scene, graph_inputs
from .dialogue_windows import Window
from .name_search import whole_words
from .records import Span
from .relation_scheme import both_ways

# A CPU is fastest while a batch's activations fit its cache; a GPU wants all that it can get.
BATCH_TOKENS = {"cpu": 1536}
ACCELERATOR_BATCH_TOKENS = 32768
PADDING_SHARE = 1 / 40  # of those tokens: about what it costs to start one more batch
EVIDENCE_SHARE = 0.2  # neighbours with this share of the top token's attention belong to the evidence


class Job(NamedTuple):
    """One encoding of a conversation's window `index`, classified once for each view: itself, or prefixes of it."""

    conversation: Conversation
    index: int  # type: ignore[assignment]
    window: Window
    views: Sequence[Window]


@dataclass(slots=True)
class ScoredScene:
    job: Job
    scene: Scene
    logits: np.ndarray  # (pairs, relations), with the pair gate folded in unless the pairs were asked for
    trigger_logits: np.ndarray | None  # (pairs, length)

    def evidence(self, row: int) -> Span | None:
        """The words that the trigger head reads for a pair; without one, a mention of its object or subject."""
        window = self.scene.window
        if self.trigger_logits is not None and window.spoken:
            scores = self.trigger_logits[row, window.spoken]
            first = last = int(scores.argmax())
            strong = scores > scores[first] + np.log(EVIDENCE_SHARE)
            while first and strong[first - 1] and window.spoken[first - 1] == window.spoken[first] - 1:
                first -= 1
            while last + 1 < len(scores) and strong[last + 1] and window.spoken[last + 1] == window.spoken[last] + 1:
                last += 1
            start, end = whole_words(window.text, window.starts[first], window.ends[last])
            if start < end:
                return window.locate(start, end)
        spans = [span for entity in reversed(self.scene.pairs[row]) for span in self.scene.entities[entity].spans]
        return window.locate(*spans[0]) if spans else None


def whole_windows(conversation: Conversation) -> list[Job]:
    return [Job(conversation, index, window, [window]) for index, window in enumerate(conversation.windows)]


def score_jobs(model: Any, processor: Any, jobs: Sequence[Job], batch_size: int | None = None) -> Iterator[ScoredScene]:
    """Every view of every job, longest first."""
    config, device = model.config, model.device
    related, inverse_columns = related_types(config), _inverse_columns(config)
    for batch in _batches(jobs, batch_size, BATCH_TOKENS.get(device.type, ACCELERATOR_BATCH_TOKENS)):
        tokens = _to(processor.encode_windows([job.window for job in batch]), device)
        states, tag_logits = model.encode(**tokens)
        tags = [None] * len(batch) if tag_logits is None else tag_logits.softmax(-1).cpu().numpy()
        rows = [row for row, job in enumerate(batch) for _ in job.views]
        scenes = [
            job.conversation.scene(job.index, view, job_tags, related)
            for job, job_tags in zip(batch, tags, strict=True)
            for view in job.views
        ]
        logits: Any = np.zeros((0, len(config.relations)), np.float32)
        gates = triggers = None
        if any(scene.pairs for scene in scenes):
            graph = GraphInputs(**_to(graph_inputs(scenes, rows, states.shape[1], config), device))
            outputs = model.classify(states, tokens["token_features"], graph)
            logits, gates, triggers = (None if output is None else output.cpu().numpy() for output in outputs)
        first = 0
        for row, scene in zip(rows, scenes, strict=True):
            own = slice(first, first + len(scene.pairs))
            first += scene.padded_pairs
            scores = logits[own]
            if gates is not None and "pairs" not in batch[row].conversation.record:
                scores = _gated(scores, gates[own])
            if config.average_inverses:
                scores = _with_inverses(scores, scene.pairs, inverse_columns)
            yield ScoredScene(batch[row], scene, scores, None if triggers is None else triggers[own])


def sigmoid(logits: Any) -> Any:
    return np.exp(-np.logaddexp(0, -logits))


def _batches(jobs: Sequence[Job], batch_size: int | None, batch_tokens: int) -> Iterator[list[Job]]:
    """Longest first. Without a `batch_size`, a batch ends when it is full or holds too much padding."""
    batch: list[Job] = []
    padding = 0
    for job in sorted(jobs, key=lambda job: -len(job.window)):
        if batch:
            width = len(batch[0].window)
            padding += width - len(job.window)
            is_wasteful = (len(batch) + 1) * width > batch_tokens or padding > PADDING_SHARE * batch_tokens
            if len(batch) == batch_size if batch_size else is_wasteful:
                yield batch
                batch, padding = [], 0
        batch.append(job)
    if batch:
        yield batch


def _to(tensors: dict[str, Tensor], device: Any) -> dict[str, Tensor]:
    return {name: tensor.to(device, non_blocking=True) for name, tensor in tensors.items()}


def _gated(logits: np.ndarray, gates: np.ndarray) -> np.ndarray:
    """The logit of sigmoid(a) · sigmoid(b), which is -log(e^-a + e^-b + e^-(a+b))."""
    return np.asarray(-np.logaddexp(np.logaddexp(-logits, -gates[:, None]), -logits - gates[:, None]))


def _inverse_columns(config: EtcdreConfig) -> np.ndarray:
    """`(2, n)`: the relations that have an inverse, and those inverses."""
    columns = {relation: column for column, relation in enumerate(config.relations)}
    pairs = [(columns[r], columns[i]) for r, i in both_ways(config.inverses).items() if r in columns and i in columns]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T


def _with_inverses(logits: np.ndarray, pairs: list[tuple[int, int]], inverse_columns: np.ndarray) -> np.ndarray:
    """A fact is scored from both of its ends, so the two scores are averaged."""
    rows = {pair: row for row, pair in enumerate(pairs)}
    twins = [(row, rows[o, s]) for (s, o), row in rows.items() if (o, s) in rows]
    forward, backward = np.array(twins, dtype=np.int64).reshape(-1, 2).T
    own, other = logits[forward[:, None], inverse_columns[0]], logits[backward[:, None], inverse_columns[1]]
    averaged = logits.copy()
    averaged[forward[:, None], inverse_columns[0]] = np.where(other > -1e3, (own + other) / 2, own)
    return averaged
