"""The "dialogue-relation-extraction" pipeline."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .conversation import Conversation
from .dialogue_facts import FactMerger, Reading, reading_of
from .dialogue_pairs import PairScores, logits_by_turn, prefix_jobs
from .dialogue_scoring import ScoredScene, score_jobs, whole_windows
from .dialogue_stream import DialogueStream
from .pipeline_base import RelationPipeline
from .records import Record, characters

PREFIX_RECORDS = 64  # the prefixes of this many dialogues are in memory at once


class DialogueRelationPipeline(RelationPipeline):
    """A transcript or a record in, a record with entities and relations out.

    >>> extract = pipeline("dialogue-relation-extraction", model=path, trust_remote_code=True)
    >>> [(r["subject"], r["relation"], r["object"]) for r in extract("Ana: My brother Tom lives in Oslo.")["relations"]]
    [('Ana', 'per:siblings', 'Tom'), ('Tom', 'per:place_of_residence', 'Oslo')]
    """

    task_name = "dialogue-relation-extraction"

    def as_record(self, item: Any) -> Record:
        record: Record = self.processor.as_record(item)
        return record

    def extract(
        self,
        records: list[Record],
        *,
        threshold: float | None = None,
        batch_size: int | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Record]:
        return [self.decode(*read, threshold) for read in self.read(records, batch_size, progress)]

    def stream(self, threshold: float | None = None) -> DialogueStream:
        """An object that takes one turn at a time and returns the new facts."""
        return DialogueStream(self, (self._forward_params | self._checked({"threshold": threshold})).get("threshold"))

    def read(
        self, records: list[Record], batch_size: int | None = None, progress: Callable[[int], None] | None = None
    ) -> list[tuple[Conversation, PairScores | list[Reading]]]:
        """What the model says of each record, before any threshold."""
        conversations = [self.processor.conversation(record) for record in records]
        results: dict[Conversation, PairScores | list[Reading]] = {
            conversation: PairScores(conversation) if "pairs" in conversation.record else []
            for conversation in conversations
        }
        jobs = [job for conversation in conversations for job in whole_windows(conversation)]
        with self.inference():
            for scored in score_jobs(self.model, self.processor, jobs, batch_size):
                result = results[scored.job.conversation]
                if isinstance(result, list):
                    result.append(reading_of(scored, self.model.config))
                else:
                    result.add(scored)
                if progress is not None:
                    progress(scored.job.conversation.characters_in(scored.job.index))
        return list(results.items())

    def decode(self, conversation: Conversation, read: PairScores | list[Reading], threshold: float | None) -> Record:
        if not isinstance(read, list):
            return read.record(threshold)
        listed = None if conversation.finds_entities else conversation.listed
        return FactMerger(self.model.config, threshold, listed).record(conversation.record, read)

    def logits_by_turn(
        self, records: list[Record], progress: Callable[[int], None] | None = None
    ) -> Iterator[np.ndarray]:
        """For each record with `pairs`, the `(pairs, turns, relations)` logits after each turn: what F1c scores."""
        for first in range(0, len(records), PREFIX_RECORDS):
            conversations = [self.processor.conversation(record) for record in records[first : first + PREFIX_RECORDS]]
            jobs = [job for conversation in conversations for job in prefix_jobs(conversation)]
            scenes: defaultdict[Conversation, list[ScoredScene]] = defaultdict(list)
            with self.inference():
                for scored in score_jobs(self.model, self.processor, jobs):
                    scenes[scored.job.conversation].append(scored)
            if progress is not None:
                progress(sum(characters(conversation.record) for conversation in conversations))
            yield from (logits_by_turn(conversation, scenes[conversation]) for conversation in conversations)
