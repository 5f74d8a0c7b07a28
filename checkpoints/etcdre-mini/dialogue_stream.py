"""Live extraction: one turn in, the new facts out."""

from itertools import product
from typing import Any

from .dialogue_facts import Fact, FactMerger, Reading, reading_of
from .dialogue_scoring import Job, score_jobs
from .entity_groups import Name
from .records import Record, Relation


class DialogueStream:
    """Reads a conversation as it happens. A turn costs one window's reading, however long the history is.

    >>> stream = etcdre.load("etcdre-mini").stream()
    >>> stream.add({"speaker": "Ana", "text": "My brother Tom lives in Oslo."})  # the facts not reported before
    >>> stream.record()  # everything so far, after later turns have had their say
    """

    def __init__(self, pipeline: Any, threshold: float | None = None) -> None:
        self._pipeline, self._config, self._threshold = pipeline, pipeline.model.config, threshold
        self._conversation = pipeline.processor.conversation({"turns": []})
        self._merger = FactMerger(self._config, threshold)
        self._readings: list[Reading] = []
        self._open_length = 0
        self._reported: set[tuple[Name, str, Name]] = set()

    def add(self, turn: Any) -> list[Relation]:
        """Take a turn, as a mapping or as a `Name: text` line, and return the facts that are new."""
        turns = self._pipeline.as_record(turn if isinstance(turn, str) else {"turns": [turn]})["turns"]
        layout, first = self._conversation.layout, max(len(self._readings) - 1, 0)
        self._conversation.record["turns"] += turns
        windows = [*layout.add(turns), layout.open_window()]
        jobs = [Job(self._conversation, index, window, [window]) for index, window in enumerate(windows, first)]
        if len(windows[0]) == self._open_length:
            del jobs[0]  # it closed as it stood, and has been read
        with self._pipeline.inference():
            scenes = score_jobs(self._pipeline.model, self._pipeline.processor, jobs)
            readings = sorted((reading_of(scored, self._config) for scored in scenes), key=lambda new: new.window)
        if readings:
            self._readings[readings[0].window :] = readings
        self._open_length = len(windows[-1])
        facts = [fact for fact in self._merger.merge(readings) if self._is_new(fact)]
        self._reported.update((fact.subject, fact.relation, fact.object) for fact in facts)
        return [self._merger.relation(fact, self._conversation.record) for fact in facts]

    def record(self) -> Record:
        """The conversation so far with its entities and facts. A fact that a later turn took back is not in it."""
        turns = list(self._conversation.record["turns"])
        return FactMerger(self._config, self._threshold).record({"turns": turns}, self._readings)

    def _is_new(self, fact: Fact) -> bool:
        """Whether it has not been reported under any name of its two entities."""
        ends = list(product(fact.subject.group, fact.object.group))
        if self._config.inverses.get(fact.relation) == fact.relation:
            ends += [(object_, subject) for subject, object_ in ends]
        return not any((subject, fact.relation, object_) in self._reported for subject, object_ in ends)
