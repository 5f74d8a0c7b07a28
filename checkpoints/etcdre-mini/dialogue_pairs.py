"""Classifying the pairs that a record asks about, as the DialogRE benchmark does."""

from collections.abc import Iterable

import numpy as np

from .configuration_etcdre import EtcdreConfig
from .conversation import Conversation
from .dialogue_scoring import Job, ScoredScene, sigmoid
from .records import Record, Relation, Span, span_source


class PairScores:
    """Each distinct pair's logits: the highest of the windows that hold both arguments, else of any that was asked."""

    def __init__(self, conversation: Conversation, scenes: Iterable[ScoredScene] = ()) -> None:
        self.conversation = conversation
        shape = (len(conversation.pair_rows), len(conversation.config.relations))
        self.logits = np.full(shape, -np.inf, np.float32)
        self._met = np.zeros(shape[0], dtype=bool)
        self._sources: dict[int, list[tuple[ScoredScene, int]]] = {}
        for scored in scenes:
            self.add(scored)

    def add(self, scored: ScoredScene) -> None:
        entities, speakers = scored.scene.entities, scored.scene.window.label_tokens
        present = [bool(entity.spans) or any(label in speakers for label in entity.speakers) for entity in entities]
        for source_row, (subject, object_) in enumerate(scored.scene.pairs):
            row = self.conversation.pair_rows.get((entities[subject].name, entities[object_].name))
            met = present[subject] and present[object_]
            if row is None or (self._met[row] and not met):
                continue
            if met and not self._met[row]:
                self._met[row], self.logits[row], self._sources[row] = True, -np.inf, []
            self.logits[row] = np.maximum(self.logits[row], scored.logits[source_row])
            self._sources.setdefault(row, []).append((scored, source_row))

    def with_scene(self, scored: ScoredScene) -> np.ndarray:
        """The logits as they would be after `add`."""
        trial = PairScores(self.conversation)
        trial.logits, trial._met = self.logits.copy(), self._met.copy()
        trial.add(scored)
        return trial.logits

    def in_record_order(self, logits: np.ndarray) -> np.ndarray:
        """One row for each entry of the record's `pairs`, which may repeat a pair."""
        rows, pairs = self.conversation.pair_rows, self.conversation.record["pairs"]
        return logits[[rows[pair["subject"], pair["object"]] for pair in pairs]]

    def record(self, threshold: float | None) -> Record:
        record, config = self.conversation.record, self.conversation.config
        pairs = list(self.conversation.pair_rows)
        relations = []
        for row, column in zip(*decide(self.logits, config, threshold).nonzero(), strict=True):
            scored, source_row = max(self._sources[row], key=lambda source: source[0].logits[source[1], column])
            evidence = scored.evidence(source_row)
            (subject, object_), score = pairs[row], sigmoid(self.logits[row, column])
            spans = [evidence] if evidence else []
            relations.append(stated(record, subject, config.relations[column], object_, score, spans))
        return {**record, "relations": relations}


def decide(logits: np.ndarray, config: EtcdreConfig, threshold: float | None = None) -> np.ndarray:
    """Every relation above the threshold; if there is none, the best one when it passes the fallback threshold."""
    scores = sigmoid(logits)
    if threshold is not None:
        return np.asarray(scores > threshold)
    best = np.arange(logits.shape[-1]) == logits.argmax(axis=-1)[..., None]
    return np.asarray((scores > config.relation_threshold) | (best & (scores > config.fallback_threshold)))


def stated(record: Record, subject: str, relation: str, object_: str, score: float, evidence: list[Span]) -> Relation:
    """A relation as it is reported. Its trigger is the text of its first evidence."""
    trigger = span_source(record, evidence[0])[evidence[0]["start"] : evidence[0]["end"]] if evidence else ""
    return {
        "subject": subject,
        "relation": relation,
        "object": object_,
        "score": round(float(score), 4),
        "trigger": trigger,
        "evidence": evidence,
    }


def prefix_jobs(conversation: Conversation) -> list[Job]:
    """Jobs whose views end at each turn of the conversation in turn, and at each window's end."""
    jobs = []
    finished = -1
    for index, window in enumerate(conversation.windows):
        passages = window.passages
        ends = [
            count
            for count, passage in enumerate(passages[:-1], 1)
            if passage.turn > finished and passage.last == len(passage.ids)
        ]
        views = [*(conversation.layout.render(passages[:count]) for count in ends), window]
        if conversation.config.keeps_prefix_states:
            jobs.append(Job(conversation, index, window, views))
        else:
            jobs += [Job(conversation, index, view, [view]) for view in views]
        finished = passages[-1].turn - (passages[-1].last < len(passages[-1].ids))
    return jobs


def logits_by_turn(conversation: Conversation, scenes: list[ScoredScene]) -> np.ndarray:
    """`(pairs, turns, relations)` from the scenes of `prefix_jobs`: what the model says after each turn."""
    closed = PairScores(conversation)
    shape = (len(conversation.record["pairs"]), len(conversation.record["turns"]), closed.logits.shape[1])
    logits = np.full(shape, -np.inf, np.float32)
    for scored in sorted(scenes, key=lambda scored: (scored.job.index, len(scored.scene.window.passages))):
        view = scored.scene.window
        logits[:, view.passages[-1].turn] = closed.in_record_order(closed.with_scene(scored))
        if view is conversation.windows[scored.job.index]:
            closed.add(scored)
    return logits
